import { Renderer } from '../pipeline/renderer.ts';
import type { RenderSettings } from '../pipeline/settings.ts';
import { ADAPTIVE_REST_FRAMES } from '../reconstruct/neural/rest.ts';
import { DEGREES } from '../scene/builtin/maths.ts';
import { studioEnvironment } from '../scene/builtin/studio.ts';
import type { Environment, Scene, TaskOptions } from '../scene/scene.ts';
import type { CanvasDevice } from './canvas-device.ts';
import { chosenIndex, type Director } from './director.ts';
import { fetchModel, type Panorama } from './sources.ts';
import type { Statistics } from './statistics.ts';
import { renderSettings, type ViewerOptions } from './viewer-options.ts';

const DARKNESS: Environment = { radiance: [0, 0, 0] };
let studio: Environment | undefined;

/** What the user wants to see. */
export interface Wishes {
  readonly options: ViewerOptions;
  readonly panorama?: Panorama;
}

/** One scene on one device. */
export class Session {
  readonly director: Director;
  readonly gpu: CanvasDevice;
  readonly #renderer: Renderer;
  #wishes: Wishes;
  #variant = -1;
  #restSpp = 0;
  #stillFrames = 0;

  static async create(gpu: CanvasDevice, director: Director, wishes: Wishes, task: TaskOptions): Promise<Session> {
    const { scene } = director;
    for (const kind of ['camera', 'animation', 'variant'] as const) chosenIndex(scene, kind, wishes.options);
    // With the file's own materials as a last variant, the user can return to them.
    const variants = [...scene.variants, { name: '', materials: scene.objects.map(({ material }) => material) }];
    const renderer = await Renderer.create({
      ...(await settingsFor(scene, wishes.options)),
      ...task,
      device: gpu.device,
      scene: { ...scene, variants },
      environment: environmentFor(scene, wishes),
      editable: false,
    });
    return new Session(gpu, director, renderer, wishes);
  }

  private constructor(gpu: CanvasDevice, director: Director, renderer: Renderer, wishes: Wishes) {
    this.gpu = gpu;
    this.director = director;
    this.#renderer = renderer;
    this.#wishes = wishes;
  }

  /** Those that frames are drawn with. */
  get wishes(): Wishes {
    return this.#wishes;
  }

  get warnings(): readonly string[] {
    return [...this.director.scene.warnings, ...this.#renderer.tracer.warnings];
  }

  /** Frames keep to the earlier wishes until this resolves. */
  async apply(wishes: Wishes): Promise<void> {
    const { scene } = this.director;
    const { tracer } = this.#renderer;
    await this.#renderer.configure(await settingsFor(scene, wishes.options));
    const [before, now] = [this.#wishes, wishes].map((each) => environmentFor(scene, each));
    if (before.radiance !== now.radiance || before.rotation !== now.rotation || before.intensity !== now.intensity) {
      tracer.setEnvironment(now);
    }
    const variant = chosenIndex(scene, 'variant', wishes.options);
    if (variant !== this.#variant) tracer.setVariant(variant < 0 ? scene.variants.length : variant);
    if (variant !== this.#variant || before.radiance !== now.radiance) this.#renderer.invalidate();
    this.#variant = variant;
    this.#wishes = wishes;
  }

  /** Submits a frame, and gives whether another would change the image. */
  async draw(nowMs: number, statistics: Statistics): Promise<boolean> {
    const { options } = this.#wishes;
    const { view, exposure, toneMap } = options;
    const { size } = this.#renderer.settings;
    const shot = this.director.nextShot(options, size.width / size.height, nowMs);
    const target = this.gpu.nextTarget(size);
    // A long rest takes even counts, so the sampler's map is shown by starting again and stopping before that.
    const showsSampler = view === 'sample-map' && options.method === 'neural' && options.sampling === 'adaptive';
    const isMapDone = (): boolean => showsSampler && this.#stillFrames >= ADAPTIVE_REST_FRAMES;
    if (isMapDone()) this.#renderer.invalidate();
    const report = await this.#renderer.renderAsync({ ...shot, target, display: { view, exposure, toneMap } });
    statistics.record(report, size, this.gpu.hasTimer);
    this.#restSpp = report.spp + (report.stillFrames > 0 ? this.#restSpp : 0);
    this.#stillFrames = report.stillFrames;
    return this.director.isPlaying || (this.#restSpp < options.restSpp && !isMapDone());
  }

  dispose(): void {
    this.#renderer.dispose();
  }
}

async function settingsFor(scene: Scene, options: ViewerOptions): Promise<Partial<RenderSettings>> {
  const model = options.method === 'neural' ? await fetchModel(options.model) : undefined;
  const windowSize = { width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio };
  // A scene that brings its own environment also brings its own floor.
  return { ...renderSettings(options, windowSize), model, ground: options.ground && !scene.environment };
}

function environmentFor(scene: Scene, { options, panorama }: Wishes): Environment {
  const chosen = { scene: scene.environment, studio, none: DARKNESS, file: panorama }[options.env];
  if (!chosen) studio ??= studioEnvironment();
  const { radiance } = chosen ?? (studio as Environment);
  return { radiance, rotation: options.envRotation * DEGREES, intensity: options.envIntensity };
}
