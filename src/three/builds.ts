import type { Camera as ThreeCamera, Scene as ThreeScene } from 'three';
import { Renderer, type RendererOptions } from '../pipeline/renderer.ts';
import type { RenderSettings, SettingsChanges } from '../pipeline/settings.ts';
import type { Environment } from '../scene/scene.ts';
import { EnvironmentMirror } from './environment.ts';
import type { TargetReader } from './render-target.ts';
import { SceneMirror, type SceneState } from './scene-mirror.ts';
import { Sources } from './sources.ts';
import type { Warn } from './warnings.ts';

/** A scene's objects and images, as they were at one moment, on the GPU. */
interface Build {
  readonly mirror: SceneMirror;
  readonly renderer: Renderer;
  environment: Environment;
}

export interface Shown {
  readonly scene: ThreeScene;
  readonly camera: ThreeCamera;
}

type BuildOptions = Omit<RendererOptions, 'scene'>;

/** What a frame needs to know of the scene that is in use. */
export interface Synced extends SceneState, Pick<Shown, 'scene'>, Pick<RenderSettings, 'background'> {}

/** After this many builds in a row that were out of date when they were ready, the user is told. */
const MOST_LATE_BUILDS = 8;

/** Keeps one build in use and in step with the scene, while the next is made behind it. */
export class Builds {
  readonly #sources: Sources;
  readonly #environment: EnvironmentMirror;
  readonly #options: Pick<BuildOptions, 'device' | 'textureBudgetBytes'>;
  readonly #ended = new AbortController();
  #current!: Build;
  #next: Build | undefined;
  /** The mirror of a build that failed. Only a change to what that saw is worth another try. */
  #failed: SceneMirror | undefined;
  #lateBuilds = 0;

  static async create(shown: Shown, options: BuildOptions, warn: Warn, reader?: TargetReader): Promise<Builds> {
    const builds = new Builds(options, warn, reader);
    builds.#current = await builds.#build(shown, options);
    return builds;
  }

  private constructor({ device, textureBudgetBytes }: BuildOptions, warn: Warn, reader?: TargetReader) {
    this.#sources = new Sources(warn);
    this.#environment = new EnvironmentMirror(warn, reader);
    this.#options = { device, textureBudgetBytes };
  }

  /** What drew the last frame. */
  get renderer(): Renderer {
    return this.#current.renderer;
  }

  /** What will draw the next. */
  get latest(): Renderer {
    return (this.#next ?? this.#current).renderer;
  }

  /** Takes up a finished build, and brings the build in use up to date as far as that can be done in place. */
  sync({ scene, camera }: Shown): Synced {
    const isNew = this.#next !== undefined;
    if (this.#next) {
      this.#current.renderer.dispose();
      this.#current = this.#next;
      this.#next = undefined;
    }
    const build = this.#current;
    const { mirror, renderer } = build;
    const state = mirror.update(camera);
    mirror.applyEdits((edits) => renderer.tracer.edit(edits));
    const environment = this.#environment.update(mirror.root, state.skyLights);
    if (environment !== build.environment) renderer.tracer.setEnvironment(environment);
    build.environment = environment;
    const isStale = state.isStale || scene !== mirror.root;
    if (!isStale) this.#failed = undefined;
    this.#lateBuilds = isStale ? this.#lateBuilds + Number(isNew) : 0;
    if (this.#lateBuilds === MOST_LATE_BUILDS) {
      const remedy = 'Animate with transforms, bones or morph targets, and hide objects rather than add them.';
      this.#sources.warn(scene, `objects, vertices or texels keep changing, so they lag and flicker. ${remedy}`);
    }
    return { ...state, isStale, scene: mirror.root, background: backgroundOf(mirror.root, state, this.#environment) };
  }

  /** False if the scene is still as it was when a build failed. */
  isWorthRebuilding({ scene, camera }: Shown): boolean {
    const failed = this.#failed;
    if (failed?.root !== scene) return true;
    const { isStale, removed } = failed.update(camera);
    let isEdited = false;
    failed.applyEdits(() => {
      isEdited = true;
    });
    return isStale || removed > 0 || isEdited;
  }

  /** The result is used from the next `sync` on. Do not configure meanwhile. */
  async rebuild(shown: Shown): Promise<void> {
    const settings: SettingsChanges = this.latest.settings;
    const build = await this.#build(shown, { ...settings, ...this.#options, signal: this.#ended.signal });
    this.#next?.renderer.dispose();
    this.#next = build;
    if (this.#ended.signal.aborted) build.renderer.dispose();
  }

  dispose(): void {
    this.#ended.abort();
    this.#next?.renderer.dispose();
    this.#next = undefined;
    this.#current.renderer.dispose();
  }

  async #build({ scene, camera }: Shown, options: BuildOptions): Promise<Build> {
    options.signal?.throwIfAborted();
    const mirror = new SceneMirror(this.#sources, scene, camera);
    const { pose, skyLights } = mirror.first;
    try {
      const start = {
        pose,
        environment: this.#environment.update(scene, skyLights),
        background: backgroundOf(scene, mirror.first, this.#environment),
      };
      const renderer = await Renderer.create({ ...options, ...start, scene: await mirror.toScene() });
      for (const warning of renderer.tracer.warnings) this.#sources.warn(scene, warning);
      this.#failed = undefined;
      return { mirror, renderer, environment: start.environment };
    } catch (error) {
      this.#failed = mirror;
      throw error;
    }
  }
}

/** The tracer shows a background that is just the environment, and glass then refracts it exactly. */
function backgroundOf(
  scene: ThreeScene,
  { skyLights }: SceneState,
  mirror: EnvironmentMirror,
): RenderSettings['background'] {
  const { background, environment } = scene;
  if (!environment || background !== environment) return 'transparent';
  const isSame =
    scene.backgroundBlurriness === 0 &&
    scene.backgroundIntensity === scene.environmentIntensity &&
    scene.backgroundRotation.equals(scene.environmentRotation) &&
    skyLights.length === 0;
  return isSame || mirror.standsInFor(environment) ? 'environment' : 'transparent';
}
