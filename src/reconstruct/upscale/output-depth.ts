import depthShader from '../../../shaders/reconstruct/upscale/depth.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';

/** Depth at output size, for a host that draws transparent things or UI over an upscaled image. */
export class OutputDepth {
  /** r32float: linear view depth. The background's is above 1e19. */
  readonly texture: GPUTexture;
  readonly #kernel: Kernel;

  static async create({ resources, capacity }: StageContext): Promise<OutputDepth> {
    const kernel = await compileKernel(resources.device, depthShader);
    return new OutputDepth(kernel, resources.texture('output depth', capacity, 'r32float'));
  }

  private constructor(kernel: Kernel, texture: GPUTexture) {
    this.#kernel = kernel;
    this.texture = texture;
  }

  record(frame: Frame, motion: GPUTexture): void {
    const bindings = { frame: frame.uniform, motion, viewDepth: this.texture };
    frame.recorder.dispatchPixels(this.#kernel, bindings, this.texture);
  }
}
