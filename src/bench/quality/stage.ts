import { Renderer } from '../../pipeline/renderer.ts';
import type { RenderSettings } from '../../pipeline/settings.ts';
import { awaitedLater } from '../../promises.ts';
import type { Scene } from '../../scene/scene.ts';
import type { PreparedClip } from './prepare-clips.ts';

/** A scene on the GPU. References and rows are views of `renderer`, which itself renders nothing. */
export interface Stage {
  readonly device: GPUDevice;
  readonly renderer: Renderer;
}

export interface StageOptions extends Pick<RenderSettings, 'bounces' | 'seed' | 'tier'> {
  readonly onWarning: (message: string) => void;
}

/** Scenes that take more GPU memory than this wait for their turn. */
const BYTES_LOADED_AHEAD = 2 ** 29;

/** Puts each scene on the GPU once, however many clips show it. */
export class Stages {
  readonly #device: GPUDevice;
  readonly #options: StageOptions;
  readonly #stages = new Map<Scene, Promise<Stage & { readonly bytes: number }>>();
  #bytes = 0;

  constructor(device: GPUDevice, options: StageOptions) {
    this.#device = device;
    this.#options = options;
  }

  /** It may have another clip's environment. Nothing need wait for the result, so a scene can be loaded ahead. */
  load(clip: PreparedClip): Promise<Stage> {
    return this.#stages.getOrInsertComputed(clip.scene, () => awaitedLater(this.#create(clip)));
  }

  /** Whether further scenes may be loaded before their turn. */
  get hasRoom(): boolean {
    return this.#bytes < BYTES_LOADED_AHEAD;
  }

  /** Ready to render the clip. */
  async enter(clip: PreparedClip): Promise<Stage> {
    const stage = await this.load(clip);
    stage.renderer.tracer.setEnvironment(clip.environment);
    return stage;
  }

  /** Frees the scenes that none of these clips needs. */
  async keepOnly(clips: readonly PreparedClip[]): Promise<void> {
    const needed = new Set(clips.flatMap(({ scene, unscaled }) => [scene, unscaled?.scene]));
    for (const [scene, stage] of this.#stages) {
      if (needed.has(scene)) continue;
      this.#stages.delete(scene);
      const { renderer, bytes } = await stage;
      renderer.dispose();
      this.#bytes -= bytes;
    }
  }

  async #create({ scene, environment }: PreparedClip): Promise<Stage & { readonly bytes: number }> {
    const device = this.#device;
    const { bounces, seed, tier, onWarning } = this.#options;
    const settings = { method: 'accumulate', size: { width: 1, height: 1 }, bounces, seed, tier } as const;
    const renderer = await Renderer.create({ ...settings, device, scene, environment, editable: false });
    for (const warning of [...scene.warnings, ...renderer.tracer.warnings]) onWarning(`${scene.name}: ${warning}`);
    this.#bytes += renderer.gpuBytes;
    return { device, renderer, bytes: renderer.gpuBytes };
  }
}
