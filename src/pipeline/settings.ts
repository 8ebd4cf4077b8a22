import { SteadylightError } from '../error.ts';
import { bestTier, checkTier, DEVICE_TIERS, type Tier } from '../gpu/device.ts';
import type { Size } from '../image/image.ts';
import type { Backend } from '../inference/library/backend.ts';
import { libraryTier } from '../inference/library/prepare-graph.ts';
import type { Model } from '../model/model.ts';
import { checkChoice, checkInteger, checkRange, withDefaults } from '../options.ts';
import { BACKGROUNDS, MAX_BOUNCES } from '../tracer/tracer-view.ts';

export { BACKGROUNDS, MAX_BOUNCES };

export const METHODS = ['neural', 'svgf', 'taa', 'accumulate'] as const;
export const SAMPLINGS = ['adaptive', 'uniform'] as const;
export const TIERS = ['auto', ...DEVICE_TIERS] as const;
export type Method = (typeof METHODS)[number];

export interface RenderSettings {
  /** Of the output. */
  readonly size: Size;
  readonly method: Method;
  /** From `loadModel`. The `neural` method needs one. */
  readonly model: Model | undefined;
  /** Only `neural` adapts. */
  readonly sampling: (typeof SAMPLINGS)[number];
  /** What runs the networks: the built-in engine, or the export of `steadylight/onnx` or `steadylight/tfjs`. */
  readonly backend: 'wgsl' | Backend;
  /** The networks' arithmetic. `auto` takes the fastest that the device has. */
  readonly tier: (typeof TIERS)[number];
  /** Mean samples a pixel in each frame. It need not be whole. */
  readonly spp: number;
  /** The most scattering events on a path; 1 is direct light only. */
  readonly bounces: number;
  readonly background: (typeof BACKGROUNDS)[number];
  /** A plane under the scene that shows only the shadows that it catches. */
  readonly ground: boolean;
  readonly seed: number;
  /** Traces a smaller image and upscales it over time. */
  readonly renderScale: number;
  /** Above 0, scale and samples follow the GPU's time towards this budget, in place of `renderScale`. */
  readonly frameBudgetMs: number;
  /** Whether `taa`, `svgf` and the upscaler pull history towards the colours of the current frame. */
  readonly colorCorrection: boolean;
  /** Keeps the images that the method's debug views show. */
  readonly debug: boolean;
}

export const DEFAULT_SETTINGS: RenderSettings = {
  size: { width: 1280, height: 720 },
  method: 'neural',
  model: undefined,
  sampling: 'adaptive',
  backend: 'wgsl',
  tier: 'auto',
  spp: 4,
  bounces: 6,
  background: 'environment',
  ground: false,
  seed: 0,
  renderScale: 1,
  frameBudgetMs: 0,
  colorCorrection: true,
  debug: false,
};

export const MAX_SIDE = 8192;
export const MAX_SPP = 4096;

/** Checks each value on its own. It needs no device or model, so that a command can refuse before its slow work. */
export function checkSettings(given: Partial<RenderSettings>, base = DEFAULT_SETTINGS): RenderSettings {
  const settings = withDefaults(base, given);
  const { width, height } = settings.size;
  checkInteger('width', width, 1, MAX_SIDE);
  checkInteger('height', height, 1, MAX_SIDE);
  checkChoice('method', settings.method, METHODS);
  checkChoice('sampling', settings.sampling, SAMPLINGS);
  checkBackend(settings.backend);
  checkChoice('tier', settings.tier, TIERS);
  checkChoice('background', settings.background, BACKGROUNDS);
  checkRange('spp', settings.spp, 0.25, MAX_SPP);
  checkInteger('bounces', settings.bounces, 1, MAX_BOUNCES);
  checkInteger('seed', settings.seed, 0, 2 ** 32 - 1);
  checkRange('renderScale', settings.renderScale, 0.5, 1);
  if (settings.frameBudgetMs !== 0) checkRange('frameBudgetMs', settings.frameBudgetMs, 1, 1000);
  // A copy, as a canvas passed for its size may change later.
  return { ...settings, size: { width, height } };
}

function checkBackend(backend: RenderSettings['backend']): void {
  if (backend === 'wgsl' || typeof backend.compile === 'function') return;
  const remedy = `Give 'wgsl', or the value that you import from 'steadylight/onnx' or 'steadylight/tfjs'.`;
  throw new SteadylightError('bad-option', `backend is ${JSON.stringify(backend)}. ${remedy}`);
}

/** Checks what the settings need of each other and of the device. */
export function checkSupport(device: GPUDevice, settings: RenderSettings): void {
  const { method, model, backend, tier, frameBudgetMs } = settings;
  if (method === 'neural' && !model?.denoiser) {
    throw new SteadylightError('bad-option', `The neural method needs a model. Pass model: await loadModel('fast').`);
  }
  if (backend !== 'wgsl') libraryTier(backend, device, tier);
  if (tier !== 'auto') checkTier(device, tier);
  if (frameBudgetMs > 0 && !device.features.has('timestamp-query')) {
    const message = 'frameBudgetMs needs the timestamp-query feature, which this GPU lacks. Set renderScale instead.';
    throw new SteadylightError('unsupported', message);
  }
}

export function tierOf(device: GPUDevice, { backend, tier }: RenderSettings): Tier {
  if (backend !== 'wgsl') return libraryTier(backend, device, tier);
  return tier === 'auto' ? bestTier(device) : tier;
}

export function upscales({ renderScale, frameBudgetMs }: RenderSettings): boolean {
  return renderScale < 1 || frameBudgetMs > 0;
}

/** The size that is traced at a scale. */
export function scaledSize({ width, height }: Size, scale: number): Size {
  return { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
}
