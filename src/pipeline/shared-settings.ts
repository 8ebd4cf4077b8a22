import { SteadylightError } from '../error.ts';
import { bestTier, checkTier, DEVICE_TIERS, type Tier } from '../gpu/device.ts';
import type { Size } from '../image/image.ts';
import type { Backend } from '../inference/library/backend.ts';
import { libraryTier } from '../inference/library/prepare-graph.ts';
import { checkChoice, checkInteger, checkRange } from '../options.ts';

export const SAMPLINGS = ['adaptive', 'uniform'] as const;
export const TIERS = ['auto', ...DEVICE_TIERS] as const;
export const MAX_SIDE = 8192;
export const MIN_SPP = 0.25;
export const MAX_SPP = 4096;

/** What the renderer and the denoiser alone both have. */
export interface SharedSettings {
  /** Of the output. */
  readonly size: Size;
  /** Only the `neural` method adapts. */
  readonly sampling: (typeof SAMPLINGS)[number];
  /** What runs the networks: the built-in engine, or the export of `steadylight/onnx` or `steadylight/tfjs`. */
  readonly backend: 'wgsl' | Backend;
  /** The networks' arithmetic. `auto` takes the fastest that the device has. */
  readonly tier: (typeof TIERS)[number];
  /** Mean samples a pixel in each frame. It need not be whole. */
  readonly spp: number;
  readonly seed: number;
}

export const DEFAULT_SHARED_SETTINGS: SharedSettings = {
  size: { width: 1280, height: 720 },
  sampling: 'adaptive',
  backend: 'wgsl',
  tier: 'auto',
  spp: 4,
  seed: 0,
};

export function checkSharedSettings<T extends SharedSettings>(settings: T): T {
  const { width, height } = settings.size;
  checkInteger('width', width, 1, MAX_SIDE);
  checkInteger('height', height, 1, MAX_SIDE);
  checkChoice('sampling', settings.sampling, SAMPLINGS);
  checkBackend(settings.backend);
  checkChoice('tier', settings.tier, TIERS);
  checkSpp(settings.spp);
  checkInteger('seed', settings.seed, 0, 2 ** 32 - 1);
  // A copy, as a canvas passed for its size may change later.
  return { ...settings, size: { width, height } };
}

export function checkSpp(spp: number): void {
  checkRange('spp', spp, MIN_SPP, MAX_SPP);
}

function checkBackend(backend: SharedSettings['backend']): void {
  if (backend === 'wgsl' || typeof backend.compile === 'function') return;
  const remedy = `Give 'wgsl', or the value that you import from 'steadylight/onnx' or 'steadylight/tfjs'.`;
  throw new SteadylightError('bad-option', `backend is ${JSON.stringify(backend)}. ${remedy}`);
}

/** Refuses a tier that the device or the back end lacks. */
export function tierOf(device: GPUDevice, { backend, tier }: Pick<SharedSettings, 'backend' | 'tier'>): Tier {
  if (backend !== 'wgsl') return libraryTier(backend, device, tier);
  if (tier === 'auto') return bestTier(device);
  checkTier(device, tier);
  return tier;
}

export function checkDevice(device: GPUDevice): void {
  if (device?.queue) return;
  throw new SteadylightError('bad-option', `device is ${device}. Pass a GPUDevice, such as await requestDevice().`);
}
