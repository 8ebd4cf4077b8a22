import { messageOf } from '../error.ts';
import type { Size } from '../image/image.ts';
import { Renderer } from '../pipeline/renderer.ts';
import type { RenderSettings } from '../pipeline/settings.ts';
import { DEGREES } from '../scene/builtin/maths.ts';
import { studioEnvironment } from '../scene/builtin/studio.ts';
import { sameCamera } from '../scene/camera.ts';
import type { Environment, Scene, TaskOptions } from '../scene/scene.ts';
import type { CanvasDevice } from './canvas-device.ts';
import { chosenIndex, type Director, type Shot } from './director.ts';
import { FrameLoop } from './frame-loop.ts';
import { Pane, type PaneStatus } from './pane.ts';
import { renderSettings } from './render-settings.ts';
import { fetchModel } from './sources.ts';
import type { ViewerMethod, Wishes } from './viewer-options.ts';

const DARKNESS: Environment = { radiance: [0, 0, 0] };
const TEXTURE_BUDGET_BYTES = 2 ** 30;
let studio: Environment | undefined;

/** What a frame that has just been submitted shows. */
export interface FrameStatus {
  readonly size: Size;
  readonly main: PaneStatus;
  readonly left?: PaneStatus;
  /** Of the animation, in seconds. */
  readonly time: number;
}

export interface SessionListener {
  readonly onFrame: (status: FrameStatus) => void;
  readonly onFrameDone: (isIdle: boolean) => void;
}

/** One scene on one device. It draws nothing until it is woken. */
export class Session {
  readonly director: Director;
  readonly gpu: CanvasDevice;
  readonly main: Pane;
  readonly #listener: SessionListener;
  readonly #loop: FrameLoop;
  #left: Pane | undefined;
  #wishes: Wishes;
  #variant = -1;
  #last: { readonly shot: Shot; readonly revision: number } | undefined;
  #needsCut = false;
  #isDisposed = false;

  static async create(
    gpu: CanvasDevice,
    director: Director,
    wishes: Wishes,
    listener: SessionListener,
    task: TaskOptions,
  ): Promise<Session> {
    const { scene } = director;
    for (const kind of ['camera', 'animation', 'variant'] as const) chosenIndex(scene, kind, wishes.options);
    // With the file's own materials as a last variant, the user can return to them.
    const variants = [...scene.variants, { name: '', materials: scene.objects.map(({ material }) => material) }];
    const renderer = await Renderer.create({
      ...(await settingsFor(scene, wishes, wishes.options.method)),
      ...task,
      device: gpu.device,
      scene: { ...scene, variants },
      environment: environmentFor(scene, wishes),
      editable: false,
      textureBudgetBytes: TEXTURE_BUDGET_BYTES * wishes.memoryShare,
    });
    return new Session(director, new Pane(gpu, 'main', renderer, wishes.options.method), gpu, wishes, listener);
  }

  private constructor(director: Director, main: Pane, gpu: CanvasDevice, wishes: Wishes, listener: SessionListener) {
    this.director = director;
    this.main = main;
    this.gpu = gpu;
    this.#wishes = wishes;
    this.#listener = listener;
    this.#loop = new FrameLoop({
      draw: (nowMs) => this.#draw(nowMs),
      workDone: () => gpu.device.queue.onSubmittedWorkDone(),
      onFrameDone: listener.onFrameDone,
      onError: (error) => this.#isDisposed || gpu.abandon({ kind: 'error', cause: messageOf(error) }),
    });
  }

  /** Those that frames are drawn with. */
  get wishes(): Wishes {
    return this.#wishes;
  }

  /** The left side of a comparison. */
  get left(): Pane | undefined {
    return this.#left;
  }

  get warnings(): readonly string[] {
    return [...this.director.scene.warnings, ...this.main.renderer.tracer.warnings];
  }

  wake(): void {
    this.#loop.wake();
  }

  /** Frames go on while what the wishes need is being fetched and compiled. */
  async apply(wishes: Wishes): Promise<void> {
    const { scene } = this.director;
    const { method, compare } = wishes.options;
    await this.main.configure(method, await settingsFor(scene, wishes, method));
    const left = compare === 'none' ? undefined : await this.#leftPane(compare, wishes);
    await this.#paused(async () => {
      if (left !== this.#left) this.#left?.renderer.dispose();
      this.#left = left;
      this.#editScene(wishes);
      this.#wishes = wishes;
    });
  }

  /** Brings the image up to date, and then lends the renderers to `work` with no frame being drawn. */
  lend<T>(work: () => Promise<T>): Promise<T> {
    return this.#paused(async () => {
      await this.#draw(performance.now());
      return work();
    });
  }

  dispose(): void {
    this.#isDisposed = true;
    void this.#loop.pause();
    this.main.renderer.dispose();
  }

  async #paused<T>(work: () => Promise<T>): Promise<T> {
    await this.#loop.pause();
    try {
      return await work();
    } finally {
      if (!this.#isDisposed) this.#loop.resume();
    }
  }

  async #leftPane(method: ViewerMethod, wishes: Wishes): Promise<Pane> {
    const settings = await settingsFor(this.director.scene, wishes, method);
    await this.#left?.configure(method, settings);
    return this.#left ?? new Pane(this.gpu, 'left', await this.main.renderer.createView(settings), method);
  }

  #editScene(wishes: Wishes): void {
    const { scene } = this.director;
    const { tracer } = this.main.renderer;
    const [before, now] = [this.#wishes, wishes].map((each) => environmentFor(scene, each));
    if (before.radiance !== now.radiance || before.rotation !== now.rotation || before.intensity !== now.intensity) {
      tracer.setEnvironment(now);
    }
    const variant = chosenIndex(scene, 'variant', wishes.options);
    if (variant !== this.#variant) tracer.setVariant(variant < 0 ? scene.variants.length : variant);
    // A comparison starts both sides together, as one that has long been at rest would look better than it is.
    const isNewPair = wishes.options.compare !== 'none' && this.#wishes.options.compare === 'none';
    this.#needsCut ||= variant !== this.#variant || before.radiance !== now.radiance || isNewPair;
    this.#variant = variant;
  }

  /** Submits a frame, and gives whether another would change the image. */
  async #draw(nowMs: number): Promise<boolean> {
    const { main, director } = this;
    const { options } = this.#wishes;
    const { size } = main.renderer.settings;
    const directed = director.nextShot(options, size.width / size.height, nowMs);
    const shot = { ...directed, cut: directed.cut || this.#needsCut };
    const { revision } = main.renderer.tracer;
    const last = this.#last?.revision === revision ? this.#last.shot : undefined;
    const hasChanged = !last || shot.cut || shot.time !== last.time || !sameCamera(shot.camera, last.camera);
    this.#last = { shot, revision };
    this.#needsCut = false;
    const isMainUnfinished = await main.draw(shot, hasChanged, options);
    const isLeftUnfinished = await this.#left?.draw(shot, hasChanged, options, main);
    if (main.status) this.#listener.onFrame({ size, main: main.status, left: this.#left?.status, time: director.time });
    return isMainUnfinished || isLeftUnfinished || director.isPlaying || options.spin;
  }
}

async function settingsFor(scene: Scene, wishes: Wishes, method: ViewerMethod): Promise<Partial<RenderSettings>> {
  const { options } = wishes;
  const model = method === 'neural' ? await fetchModel(options.model) : undefined;
  const windowSize = { width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio };
  // A scene that brings its own environment also brings its own floor.
  return { ...renderSettings(wishes, windowSize, method), model, ground: options.ground && !scene.environment };
}

function environmentFor(scene: Scene, { options, panorama }: Wishes): Environment {
  const chosen = { scene: scene.environment, studio, none: DARKNESS, file: panorama }[options.env];
  if (!chosen) studio ??= studioEnvironment();
  const { radiance } = chosen ?? (studio as Environment);
  return { radiance, rotation: options.envRotation * DEGREES, intensity: options.envIntensity };
}
