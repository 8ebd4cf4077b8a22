import type { Tier } from '../gpu/device.ts';
import { compileKernels, type Kernel, type KernelOptions } from '../gpu/kernel.ts';
import { linkShader, type Shader } from '../gpu/shader.ts';
import { realPrelude } from './network.ts';

/** Compiles shaders that read or write a tier's tensors. */
export function compileTensorKernels<K extends string>(
  device: GPUDevice,
  shaders: Readonly<Record<K, Shader>>,
  tier: Tier,
  options?: KernelOptions,
): Promise<Record<K, Kernel>> {
  const linked = Object.entries<Shader>(shaders).map(([key, shader]) => [
    key,
    linkShader(shader.name, realPrelude(tier), shader),
  ]);
  return compileKernels<K>(device, Object.fromEntries(linked), options);
}
