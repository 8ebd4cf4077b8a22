import { adapterName, bestTier, type Tier } from '../gpu/device.ts';

export interface Diagnosis {
  readonly adapter: string;
  /** The processor stands in for a GPU. */
  readonly software: boolean;
  readonly tier: Tier;
  /** Of the device as Steadylight requests it; the adapter may offer more. */
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
}

const RELEVANT_LIMITS = [
  'maxTextureDimension2D',
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxStorageTexturesPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
] as const;

export function diagnose(device: GPUDevice): Diagnosis {
  return {
    adapter: adapterName(device),
    software: device.adapterInfo.isFallbackAdapter,
    tier: bestTier(device),
    features: [...device.features].sort(),
    limits: Object.fromEntries(RELEVANT_LIMITS.map((name) => [name, device.limits[name]])),
  };
}

/** What to install when WebGPU finds no adapter. */
export function driverAdvice(): string {
  if (process.platform === 'darwin') return 'Update macOS: WebGPU needs a GPU with Metal.';
  if (process.platform === 'win32') return "Install the current Direct3D 12 driver from the GPU's maker.";
  return [
    'With a GPU, install its Vulkan driver and the Vulkan loader. On Debian or Ubuntu:',
    '  sudo apt-get install libvulkan1 mesa-vulkan-drivers   # AMD and Intel',
    "  sudo apt-get install libvulkan1                       # NVIDIA, beside NVIDIA's own driver",
    'Without one, run "npm test" in a checkout, which sets up a software driver, or install one yourself:',
    '  micromamba create -p ~/lavapipe -c conda-forge "mesa-lavapipe>=26" libvulkan-loader',
    '  export VK_ICD_FILENAMES=$(echo ~/lavapipe/share/vulkan/icd.d/*.json) LD_LIBRARY_PATH=~/lavapipe/lib',
  ].join('\n');
}
