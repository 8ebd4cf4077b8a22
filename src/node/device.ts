import { SteadylightError } from '../error.ts';
import { type DeviceOptions, requestDevice } from '../gpu/device.ts';

// Dawn counts subgroup matrices as unsafe because they are experimental. The toggle leaves bounds checks on.
const DAWN_FLAGS = [
  'enable-dawn-features=vulkan_enable_f16_on_nvidia,allow_unsafe_apis',
  'disable-dawn-features=timestamp_quantization',
];

// Dawn crashes if this object is collected while a device lives.
let dawn: GPU | undefined;

/** A WebGPU device in Node, through Dawn, with bounds checks on as in a browser. Destroy it to let the process exit. */
export async function createNodeDevice(options?: DeviceOptions): Promise<GPUDevice> {
  dawn ??= (await import('webgpu')).create(DAWN_FLAGS);
  return requestDevice(dawn, options).catch((cause: unknown) => {
    if (cause instanceof SteadylightError && cause.code === 'unsupported') throw cause;
    throw new SteadylightError('no-webgpu', 'WebGPU found no usable GPU. Run "steadylight doctor".', { cause });
  });
}
