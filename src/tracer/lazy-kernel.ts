import { type Bindings, compileKernel, compileKernelNow, type Kernel, type KernelOptions } from '../gpu/kernel.ts';
import type { Shader } from '../gpu/shader.ts';

/** A kernel that may never be needed. If it is used before it has been prepared, that work waits for the compiler. */
export class LazyKernel implements Kernel {
  readonly #recipe: readonly [GPUDevice, Shader, KernelOptions];
  #kernel: Kernel | undefined;

  constructor(device: GPUDevice, shader: Shader, options: KernelOptions) {
    this.#recipe = [device, shader, options];
  }

  async prepare(): Promise<void> {
    this.#kernel ??= await compileKernel(...this.#recipe);
  }

  get pipeline(): GPUComputePipeline {
    return this.#compiled().pipeline;
  }

  bindGroups(bindings: Bindings): ReturnType<Kernel['bindGroups']> {
    return this.#compiled().bindGroups(bindings);
  }

  #compiled(): Kernel {
    this.#kernel ??= compileKernelNow(...this.#recipe);
    return this.#kernel;
  }
}
