import restoreDetailShader from '../../../shaders/reconstruct/upscale/restore-detail.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { ReconstructInput } from '../reconstructor.ts';

/** Gives a denoised image back the detail of its samples, at the price of noise that only a long mean removes. */
export class DetailRestorer {
  readonly #kernel: Kernel;
  readonly #restored: GPUTexture;

  static async create({ resources, capacity }: StageContext): Promise<DetailRestorer> {
    const kernel = await compileKernel(resources.device, restoreDetailShader);
    return new DetailRestorer(kernel, resources.texture('restored image', capacity, 'rgba32float'));
  }

  private constructor(kernel: Kernel, restored: GPUTexture) {
    this.#kernel = kernel;
    this.#restored = restored;
  }

  record(frame: Frame, { samples, metering }: ReconstructInput, image: GPUTexture): GPUTexture {
    const bindings = { ...samples, frame: frame.uniform, metering, image, restored: this.#restored };
    frame.recorder.dispatchPixels(this.#kernel, bindings, frame.size);
    return this.#restored;
  }
}
