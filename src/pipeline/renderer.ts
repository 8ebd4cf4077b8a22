import { DEFAULT_DISPLAY_OPTIONS, Display, type DisplayOptions } from '../display/display.ts';
import { SteadylightError } from '../error.ts';
import type { Tier } from '../gpu/device.ts';
import { readImage, readTexels } from '../gpu/readback.ts';
import { Recorder, submit } from '../gpu/recorder.ts';
import { disposeOnFailure, Resources } from '../gpu/resources.ts';
import { type FrameTiming, GpuTimer, type StageTimes } from '../gpu/timer.ts';
import { type ByteImage, type FloatImage, formatSize, sameSize } from '../image/image.ts';
import { SplitRecorder } from '../inference/library/split-recorder.ts';
import { checkInteger, withDefaults } from '../options.ts';
import { studioEnvironment } from '../scene/builtin/studio.ts';
import { type PoseOptions, poseScene } from '../scene/pose.ts';
import type { Camera, Environment, Scene, TaskOptions } from '../scene/scene.ts';
import { Tracer } from '../tracer/tracer.ts';
import { type Effort, Pipeline, type RecordedFrame, sameStructure } from './pipeline.ts';
import { ResolutionController } from './resolution-controller.ts';
import { checkSettings, checkSupport, type RenderSettings, tierOf } from './settings.ts';
import { snapshotCamera, takeAt } from './shot.ts';

export interface RendererOptions extends Partial<RenderSettings>, TaskOptions {
  readonly device: GPUDevice;
  readonly scene: Scene;
  /** By default the scene's own, else the built-in studio. */
  readonly environment?: Environment;
  /** False saves compiling the shaders that a later edit of a material or light might need. */
  readonly editable?: boolean;
  /** The most that textures may take on the GPU, 1 GiB by default. Past it the largest are halved, with a warning. */
  readonly textureBudgetBytes?: number;
}

export interface RenderRequest extends PoseOptions {
  readonly camera: Camera;
  /** Drops the history, as after a change of shot. */
  readonly cut?: boolean;
  /** With the seed, it picks the random numbers. By default frames count up from 0, and again after each cut. */
  readonly number?: number;
  /** Where to show the frame: an rgba8unorm storage texture of the renderer's size, such as a canvas's. */
  readonly target?: GPUTexture;
  readonly display?: Partial<DisplayOptions>;
}

export interface FrameReport extends Effort {
  /** How many frames before this one showed the same. */
  readonly stillFrames: number;
  /** Undefined without timestamps, or when three earlier frames' times are still on their way. */
  readonly times: Promise<StageTimes | undefined>;
}

const NO_REQUEST: Partial<RenderRequest> = {
  camera: undefined,
  animation: undefined,
  time: undefined,
  overrides: undefined,
  cut: undefined,
  number: undefined,
  target: undefined,
  display: undefined,
};

/** Each scene's frame that `renderAsync` is part of the way through submitting. A scene's views share its pose. */
const submissions = new WeakMap<Tracer, Promise<unknown>>();

/** Path traces a scene from one view, and reconstructs a clean image from a few samples a pixel. */
export class Renderer {
  readonly scene: Scene;
  /** The scene on the GPU. Edit materials, lights, variants and the environment through it. */
  readonly tracer: Tracer;
  readonly #resources: Resources;
  readonly #display: Display;
  readonly #timer: GpuTimer | undefined;
  #settings: RenderSettings;
  #pipeline: Pipeline;
  #controller: ResolutionController | undefined;
  #lastFrame: RecordedFrame | undefined;
  #configuring: Promise<unknown> = Promise.resolve();

  static async create(options: RendererOptions): Promise<Renderer> {
    const { device, scene, environment, editable, textureBudgetBytes, signal, onProgress, ...given } = options;
    const settings = checkSettings(given);
    checkSupport(device, settings);
    const resources = new Resources(device);
    return disposeOnFailure(resources, async () => {
      const light = environment ?? scene.environment ?? studioEnvironment();
      const tracer = Tracer.create(resources, scene, {
        environment: light,
        editable,
        textureBudgetBytes,
        signal,
        onProgress,
      });
      return Renderer.#view(resources, scene, tracer, settings);
    });
  }

  static async #view(
    resources: Resources,
    scene: Scene,
    tracer: Tracer | Promise<Tracer>,
    settings: RenderSettings,
  ): Promise<Renderer> {
    const [pipeline, display] = await Promise.all([
      Pipeline.create(resources, tracer, settings),
      Display.create(resources),
    ]);
    return new Renderer(resources, scene, await tracer, settings, pipeline, display);
  }

  private constructor(
    resources: Resources,
    scene: Scene,
    tracer: Tracer,
    settings: RenderSettings,
    pipeline: Pipeline,
    display: Display,
  ) {
    this.scene = scene;
    this.tracer = tracer;
    this.#resources = resources;
    this.#settings = settings;
    this.#pipeline = pipeline;
    this.#display = display;
    this.#timer = GpuTimer.create(resources);
    this.#controller = controllerFor(settings);
  }

  get settings(): RenderSettings {
    return this.#settings;
  }

  get tier(): Tier {
    return tierOf(this.#resources.device, this.#settings);
  }

  /** GPU memory in use: this view's, and for the first view the scene's and the other views' too. */
  get gpuBytes(): number {
    return this.#resources.bytes;
  }

  /** Another view of the same scene, with its own settings and history. It is freed with this one, or before. */
  async createView(changes: Partial<RenderSettings> = {}): Promise<Renderer> {
    const settings = this.#checked(changes);
    const resources = this.#resources.child();
    return disposeOnFailure(resources, () => Renderer.#view(resources, this.scene, this.tracer, settings));
  }

  /**
   * Changes settings. Frames keep the old ones until the promise resolves, and for good if it rejects. A new size,
   * method or model starts a new history.
   */
  configure(changes: Partial<RenderSettings>): Promise<void> {
    const done = this.#configuring.then(async () => {
      const settings = this.#checked(changes);
      if (!sameStructure(settings, this.#settings)) {
        const pipeline = await Pipeline.create(this.#resources, this.tracer, settings);
        while (submissions.has(this.tracer)) await submissions.get(this.tracer)?.catch(() => {});
        this.#pipeline.dispose();
        this.#pipeline = pipeline;
        this.#lastFrame = undefined;
      }
      if (settings.frameBudgetMs !== this.#settings.frameBudgetMs) this.#controller = controllerFor(settings);
      this.#settings = settings;
    });
    this.#configuring = done.catch(() => {});
    return done;
  }

  /** Submits one frame, and does not wait for it. If this throws, history is as it was. */
  render(request: RenderRequest): FrameReport {
    const { device } = this.#resources;
    const timing = this.#timer?.begin();
    const recorder = new Recorder(device.createCommandEncoder(), timing);
    const commit = this.#record(recorder, timing, request);
    device.queue.submit([recorder.flush().finish()]);
    return commit();
  }

  /**
   * `render` for any back end; `onnx` and `tfjs` have no other. It resolves once the frame is submitted, without
   * waiting for the GPU. Until then, leave the scene and its views alone. If it rejects, history is as it was.
   */
  async renderAsync(request: RenderRequest): Promise<FrameReport> {
    const timing = this.#timer?.begin();
    const recorder = new SplitRecorder(this.#resources.device, timing);
    const commit = this.#record(recorder, timing, request);
    const submission = recorder.submit().then(commit);
    submissions.set(this.tracer, submission);
    try {
      return await submission;
    } finally {
      submissions.delete(this.tracer);
    }
  }

  /** Records a frame, and gives what to call once it is submitted. */
  #record(recorder: Recorder, timing: FrameTiming | undefined, request: RenderRequest): () => FrameReport {
    this.#checkNotSubmitting();
    const { camera, cut, number, target, display, ...moment } = withDefaults(NO_REQUEST as RenderRequest, request);
    if (number !== undefined) checkInteger('number', number, 0, 2 ** 32 - 1);
    const settings = this.#settings;
    const controller = this.#controller;
    const { spp, renderScale: scale } = settings;
    const shot = {
      camera: snapshotCamera(camera),
      pose: poseScene(this.scene, moment),
      revision: this.tracer.revision,
      take: takeAt(this.scene, moment),
      settings,
    };
    const effort = (isStill: boolean): Effort => controller?.next({ isStill, spp }) ?? { scale, spp };
    const frame = this.#pipeline.record(recorder, { shot, cut, number, effort });
    if (target) this.#show(recorder, frame, target, display);
    timing?.resolve(recorder.flush());
    return () => {
      this.#pipeline.commit();
      this.#lastFrame = frame;
      const times = timing?.read() ?? Promise.resolve(undefined);
      void times.then((measured) => measured && controller?.report(measured.totalMs, frame.effort.scale));
      return { ...frame.effort, stillFrames: frame.stillFrames, times };
    };
  }

  #checkNotSubmitting(): void {
    if (!submissions.has(this.tracer)) return;
    throw new SteadylightError(
      'bad-option',
      'A frame of this scene is still being submitted. Await renderAsync first.',
    );
  }

  /** Drops the history before the next frame. */
  invalidate(): void {
    this.#checkNotSubmitting();
    this.#pipeline.invalidate();
  }

  /** The last frame's textures, valid until the next `render` or `configure`. */
  get frame(): RecordedFrame {
    this.#checkNotSubmitting();
    if (this.#lastFrame) return this.#lastFrame;
    throw new SteadylightError('bad-option', 'No frame has been rendered with these settings. Call render first.');
  }

  /** Shows the last frame again, as with another view or exposure. */
  present(target: GPUTexture, display?: Partial<DisplayOptions>): void {
    submit(this.#resources.device, (recorder) => this.#show(recorder, this.frame, target, display));
  }

  /** The last frame in linear radiance, with no exposure applied. */
  async readImage(): Promise<FloatImage> {
    return readImage(this.#resources.device, this.frame.image);
  }

  /** The last frame as it is displayed, with straight alpha. */
  async readDisplayImage(display?: Partial<DisplayOptions>): Promise<ByteImage> {
    const { size } = this.#settings;
    const scope = this.#resources.child();
    try {
      const target = scope.texture('display image', size, 'rgba8unorm');
      this.present(target, { ...display, premultiplied: false });
      return { ...size, data: await readTexels(scope.device, target) };
    } finally {
      scope.dispose();
    }
  }

  /** The paths traced since the size, method or model last changed, as the GPU counted them. */
  readTracedPaths(): Promise<number> {
    return this.#pipeline.readTracedPaths();
  }

  dispose(): void {
    this.#resources.dispose();
  }

  #checked(changes: Partial<RenderSettings>): RenderSettings {
    const settings = checkSettings(changes, this.#settings);
    checkSupport(this.#resources.device, settings);
    return settings;
  }

  #show(recorder: Recorder, frame: RecordedFrame, target: GPUTexture, display?: Partial<DisplayOptions>): void {
    if (!sameSize(target, frame.image)) {
      const sizes = `The target is ${formatSize(target)}, and the renderer ${formatSize(frame.image)}`;
      throw new SteadylightError('bad-texture', `${sizes}. Configure its size.`);
    }
    this.#display.record(recorder, target, frame, withDefaults(DEFAULT_DISPLAY_OPTIONS, display));
  }
}

function controllerFor({ frameBudgetMs }: RenderSettings): ResolutionController | undefined {
  return frameBudgetMs > 0 ? new ResolutionController({ budgetMs: frameBudgetMs }) : undefined;
}
