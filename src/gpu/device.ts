import { SteadylightError } from '../error.ts';
import { checkChoice } from '../options.ts';

/** The arithmetic that the networks run in, slowest first. `matrix` is f16 with subgroup matrices (tensor cores). */
export const DEVICE_TIERS = ['f32', 'f16', 'matrix'] as const;
export type Tier = (typeof DEVICE_TIERS)[number];

/** One subgroup multiplies an M by K matrix with a K by N one. */
export interface MatrixShape {
  readonly M: number;
  readonly N: number;
  readonly K: number;
}

type MatrixConfig = MatrixShape & { readonly componentType: string; readonly resultComponentType: string };
type AdapterInfo = GPUAdapterInfo & { readonly subgroupMatrixConfigs?: Iterable<MatrixConfig> };

export interface DeviceOptions {
  /** Asks for no optional feature and no raised limit, as the smallest conforming device would give. */
  readonly minimal?: boolean;
}

const TIER_FEATURES = {
  f32: [],
  f16: ['shader-f16'],
  matrix: ['shader-f16', 'subgroups', 'chromium-experimental-subgroup-matrix'],
};
const WANTED_FEATURES = [...TIER_FEATURES.matrix, 'timestamp-query'] as GPUFeatureName[];
const RAISED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxTextureDimension2D',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
] as const;

// In Node, a device's own `adapterInfo` lists no matrix shapes.
const adapterInfos = new WeakMap<GPUDevice, AdapterInfo>();

/** A device with the optional features and limits that Steadylight can use, where the adapter has them. */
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
  // The newest built-in that browser code may use. Chrome had WebGPU before it.
  if (!DataView.prototype.getFloat16) {
    const needed = 'Chrome or Edge 135, or Node 26';
    throw new SteadylightError('unsupported', `This browser or runtime is too old. Use ${needed}, or later.`);
  }
  if (minimal) return adapter.requestDevice();
  const device = await adapter.requestDevice({
    requiredFeatures: WANTED_FEATURES.filter((feature) => adapter.features.has(feature)),
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((limit) => [limit, adapter.limits[limit]])),
  });
  adapterInfos.set(device, adapter.info);
  return device;
}

/** The largest f16 matrix product that the device has, among those with sides of 8 or 16. */
export function matrixShape(device: GPUDevice): MatrixShape | undefined {
  const info: AdapterInfo = adapterInfos.get(device) ?? device.adapterInfo;
  return [...(info.subgroupMatrixConfigs ?? [])]
    .filter((config) => config.componentType === 'f16' && config.resultComponentType === 'f16')
    .map(({ M, N, K }) => ({ M, N, K }))
    .filter((shape) => Object.values(shape).every((side) => side === 8 || side === 16))
    .sort((a, b) => b.M * b.N * b.K - a.M * a.N * a.K)[0];
}

/** What the device lacks for a tier, if anything. */
function lackFor(device: GPUDevice, tier: Tier): string | undefined {
  const feature = TIER_FEATURES[tier].find((name) => !device.features.has(name));
  if (feature) return `the ${feature} feature`;
  return tier === 'matrix' && !matrixShape(device) ? 'f16 subgroup matrices with sides of 8 or 16' : undefined;
}

export function supportedTiers(device: GPUDevice): Tier[] {
  return DEVICE_TIERS.filter((tier) => !lackFor(device, tier));
}

/** A software adapter only emulates matrices, more slowly than it runs plain f16. */
export function bestTier(device: GPUDevice): Tier {
  const isSoftware = device.adapterInfo.isFallbackAdapter;
  return supportedTiers(device).findLast((tier) => tier !== 'matrix' || !isSoftware) ?? 'f32';
}

export function checkTier(device: GPUDevice, tier: Tier): void {
  checkChoice('tier', tier, DEVICE_TIERS);
  const lack = lackFor(device, tier);
  if (!lack) return;
  const remedy = `Use ${supportedTiers(device).join(' or ')}.`;
  throw new SteadylightError('unsupported', `The ${tier} tier needs ${lack}, which this GPU lacks. ${remedy}`);
}

export function adapterName({ adapterInfo: info }: GPUDevice): string {
  return [info.vendor, info.device || info.architecture, info.description].filter(Boolean).join(', ');
}
