import { SteadylightError } from '../error.ts';

/** The arithmetic that the networks run in. */
export type Tier = 'f32' | 'f16';

export interface DeviceOptions {
  /** Asks for no optional feature and no raised limit, as the smallest conforming device would give. */
  readonly minimal?: boolean;
}

const WANTED_FEATURES: readonly GPUFeatureName[] = ['shader-f16', 'timestamp-query', 'subgroups'];
const RAISED_LIMITS = ['maxBufferSize', 'maxStorageBufferBindingSize', 'maxTextureDimension2D'] as const;

/** A device with the optional features and buffer sizes that Steadylight can use, where the adapter has them. */
export async function requestDevice(
  gpu: GPU | undefined = globalThis.navigator?.gpu,
  { minimal = false }: DeviceOptions = {},
): Promise<GPUDevice> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    const cause = gpu ? 'WebGPU found no usable GPU' : 'WebGPU is not available';
    const remedy =
      'Use a current Chrome, Edge, Firefox or Safari with hardware acceleration on, over HTTPS or localhost.';
    throw new SteadylightError('no-webgpu', `${cause}. ${remedy}`);
  }
  if (minimal) return adapter.requestDevice();
  return adapter.requestDevice({
    requiredFeatures: WANTED_FEATURES.filter((feature) => adapter.features.has(feature)),
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((limit) => [limit, adapter.limits[limit]])),
  });
}

export function bestTier(device: GPUDevice): Tier {
  return device.features.has('shader-f16') ? 'f16' : 'f32';
}

export function adapterName({ adapterInfo: info }: GPUDevice): string {
  return [info.vendor, info.device || info.architecture, info.description].filter(Boolean).join(', ');
}
