import type { Camera as ThreeCamera, Scene as ThreeScene, ToneMapping } from 'three';
import { messageOf, SteadylightError } from '../error.ts';
import { requestDevice } from '../gpu/device.ts';
import { disposeOnFailure, Resources } from '../gpu/resources.ts';
import { type ByteImage, type FloatImage, formatSize, type Size } from '../image/image.ts';
import type { RenderRequest } from '../pipeline/render-request.ts';
import type { FrameReport, RendererOptions } from '../pipeline/renderer.ts';
import type { RenderSettings, SettingsChanges } from '../pipeline/settings.ts';
import type { Camera, TaskOptions } from '../scene/scene.ts';
import { Backdrop, type BackdropView } from './backdrop.ts';
import { Builds, type Synced } from './builds.ts';
import { convertCamera } from './camera.ts';
import { THREE } from './constants.ts';
import type { TargetReader } from './render-target.ts';
import { type Canvas, Screen } from './screen.ts';
import { convertTone } from './tone-mapping.ts';
import { type Warn, warnOnce } from './warnings.ts';

/** The background is the scene's to choose. */
export type ThreeSettings = Omit<SettingsChanges, 'background'>;

export interface ThreeRendererOptions extends ThreeSettings, TaskOptions, Pick<RendererOptions, 'textureBudgetBytes'> {
  readonly scene: ThreeScene;
  readonly camera: ThreeCamera;
  /** Frames are drawn to it, and follow its width and height. Without one, read them back. */
  readonly canvas?: Canvas;
  /** By default one is requested, and destroyed by `dispose`. In Node, give that of `createNodeDevice`. */
  readonly device?: GPUDevice;
  /** Whether a scene without a background is transparent there, rather than black. False by default, as in three. */
  readonly alpha?: boolean;
  /** Needed only to read an environment or background that it drew, as with `PMREMGenerator`. */
  readonly webGLRenderer?: TargetReader;
  /** Hears once of each kind of thing that cannot be shown. `console.warn` by default. */
  readonly onWarning?: (message: string) => void;
}

export interface ThreeFrameReport extends FrameReport {
  /** Whether a change is still being prepared, which a later frame will show. */
  readonly isUpdating: boolean;
}

interface Parts {
  readonly resources: Resources;
  readonly builds: Builds;
  readonly screen: Screen;
  readonly warn: Warn;
}

/** Path traces a three.js scene, and follows its changes from frame to frame without being told of them. */
export class ThreeRenderer {
  scene: ThreeScene;
  camera: ThreeCamera;
  toneMapping: ToneMapping = THREE.NoToneMapping;
  toneMappingExposure = 1;
  /** A thin lens for depth of field, in scene units. */
  lens: Camera['lens'];
  readonly #parts: Parts;
  readonly #alpha: boolean;
  /** Rebuilds and changes of settings, which run one at a time. */
  #work: Promise<unknown> = Promise.resolve();
  #jobs = 0;
  #failure: unknown;
  #refusedSize = '';
  #lastView: BackdropView | undefined;
  #isDisposed = false;

  static async create(options: ThreeRendererOptions): Promise<ThreeRenderer> {
    const {
      scene,
      camera,
      canvas,
      device: given,
      alpha,
      webGLRenderer,
      onWarning = warnOnConsole,
      ...others
    } = options;
    const warn = warnOnce(onWarning);
    checkScene(scene);
    checkSettings(others);
    if (webGLRenderer && !webGLRenderer.properties) {
      throw new SteadylightError('bad-option', 'webGLRenderer is no WebGLRenderer. Give one, or leave it out.');
    }
    convertCamera(camera, warn);
    const device = given ?? (await requestDevice());
    const resources = new Resources(device);
    if (!given) resources.own(device);
    return disposeOnFailure(resources, async () => {
      const screen = new Screen(resources, canvas, await Backdrop.create(resources, warn, webGLRenderer));
      if (others.size) screen.resize(others.size);
      const size = others.size ?? screen.size;
      const builds = await Builds.create({ scene, camera }, { ...others, size, device }, warn, webGLRenderer);
      return new ThreeRenderer(options, { resources, builds, screen, warn });
    });
  }

  private constructor({ scene, camera, alpha = false }: ThreeRendererOptions, parts: Parts) {
    this.scene = scene;
    this.camera = camera;
    this.#alpha = alpha;
    this.#parts = parts;
  }

  get settings(): RenderSettings {
    return this.#parts.builds.latest.settings;
  }

  get device(): GPUDevice {
    return this.#parts.resources.device;
  }

  /** Submits a frame of the scene as it is now. Objects and images that are new to it appear a little later. */
  render(): ThreeFrameReport {
    const { request, view } = this.#prepare();
    return this.#finish(this.#parts.builds.renderer.render(request), view);
  }

  /** Waits until all changes can be shown, and then submits a frame. The `onnx` and `tfjs` back ends need it. */
  async renderAsync(): Promise<ThreeFrameReport> {
    await this.#work;
    let frame = this.#prepare();
    if (this.#jobs > 0) {
      await this.#work;
      frame = this.#prepare();
    }
    if (this.#failure) throw this.#failure;
    return this.#finish(await this.#parts.builds.renderer.renderAsync(frame.request), frame.view);
  }

  /** Changes settings. Frames keep the old ones until the promise resolves. */
  async configure(changes: ThreeSettings): Promise<void> {
    checkSettings(changes);
    await this.#enqueue(() => this.#parts.builds.latest.configure(changes));
    if (changes.size) this.#parts.screen.resize(changes.size);
  }

  /** Builds the acceleration structure again, which speeds up tracing after objects have moved far. */
  rebuild(): Promise<void> {
    return this.#enqueue(() => this.#parts.builds.rebuild(this));
  }

  /** Drops the history before the next frame, as after a change of shot. */
  reset(): void {
    this.#parts.builds.latest.invalidate();
  }

  /** The last frame in linear radiance. It is transparent over a background that is not the environment. */
  readImage(): Promise<FloatImage> {
    return this.#parts.builds.renderer.readImage();
  }

  /** The last frame as it is displayed, with straight alpha. */
  async readDisplayImage(): Promise<ByteImage> {
    if (!this.#lastView) throw new SteadylightError('bad-option', 'No frame has been rendered. Call render first.');
    return this.#parts.screen.read(this.#parts.builds.renderer, this.#lastView);
  }

  /** Frees the GPU's copy. The scene is left as it is. */
  dispose(): void {
    this.#isDisposed = true;
    this.#parts.builds.dispose();
    this.#parts.resources.dispose();
  }

  #prepare(): { request: RenderRequest; view: BackdropView } {
    const { builds, warn } = this.#parts;
    if (this.#isDisposed) throw new SteadylightError('bad-option', 'The renderer is disposed. Create another.');
    checkScene(this.scene);
    const camera = { ...convertCamera(this.camera, warn), lens: this.lens };
    const tone = convertTone(this.toneMapping, this.toneMappingExposure, warn);
    const synced = builds.sync(this);
    const { pose, isStale, scene } = synced;
    if (scene.fog) warn(scene, 'fog is ignored.');
    if (scene.overrideMaterial) warn(scene, 'overrideMaterial is ignored.');
    if (!isStale) this.#failure = undefined;
    if (this.#jobs === 0) this.#catchUp(synced);
    const isTraced = builds.renderer.settings.background === 'environment';
    return { request: { camera, pose }, view: { scene, camera, tone, alpha: this.#alpha, isTraced } };
  }

  /** Starts the work for changes that cannot be made within a frame. A failure leaves the old state running. */
  #catchUp({ isStale, background }: Synced): void {
    const { builds, screen, warn } = this.#parts;
    const { settings } = builds.renderer;
    const report = (error: unknown): void => {
      if (!this.#isDisposed) warn(this.scene, `a change cannot be shown. ${messageOf(error)}`);
    };
    const follow = (changes: SettingsChanges): Promise<void> => this.#enqueue(() => builds.latest.configure(changes));
    if (background !== settings.background) follow({ background }).catch(report);
    const size: Size = screen.size ?? settings.size;
    if (![formatSize(settings.size), this.#refusedSize].includes(formatSize(size))) {
      follow({ size }).catch((error: unknown) => {
        this.#refusedSize = formatSize(size);
        report(error);
      });
    }
    if (!isStale || !builds.isWorthRebuilding(this)) return;
    this.#failure = undefined;
    this.rebuild().catch((error: unknown) => {
      this.#failure = error;
      report(error);
    });
  }

  #enqueue(job: () => Promise<void>): Promise<void> {
    this.#jobs++;
    const done = this.#work.then(job).finally(() => this.#jobs--);
    this.#work = done.catch(() => {});
    return done;
  }

  #finish(report: FrameReport, view: BackdropView): ThreeFrameReport {
    this.#lastView = view;
    this.#parts.screen.show(this.#parts.builds.renderer, view);
    return { ...report, isUpdating: this.#jobs > 0 };
  }
}

function warnOnConsole(message: string): void {
  console.warn(`Steadylight: ${message}`);
}

function checkScene(scene: ThreeScene): void {
  if (scene?.isScene) return;
  const found = scene?.isObject3D ? `a ${scene.type}` : scene;
  throw new SteadylightError('bad-option', `scene is ${found}. Give a THREE.Scene, and add your model to it.`);
}

function checkSettings(settings: object): void {
  for (const name of ['background', 'environment']) {
    if (name in settings) throw new SteadylightError('bad-option', `Unknown option "${name}". Set scene.${name}.`);
  }
}
