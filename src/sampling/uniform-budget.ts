import shader from '../../shaders/sampling/uniform-counts.wgsl';
import type { Frame, StageContext } from '../frame/frame.ts';
import type { SampleRequest } from '../frame/images.ts';
import { compileKernel, type Kernel } from '../gpu/kernel.ts';
import type { Uniform } from '../gpu/resources.ts';
import { countImage } from './count-image.ts';

/** Spreads exactly round(pixels x spp) samples as evenly as whole numbers allow. */
export class UniformBudget {
  readonly #kernel: Kernel;
  readonly #budget: Uniform;
  readonly #counts: GPUTexture;

  static async create(context: StageContext): Promise<UniformBudget> {
    return new UniformBudget(context, await compileKernel(context.resources.device, shader));
  }

  private constructor(context: StageContext, kernel: Kernel) {
    this.#kernel = kernel;
    this.#budget = context.resources.uniform('uniform budget', shader.structs.UniformBudget);
    this.#counts = countImage(context);
  }

  record(frame: Frame, spp: number): SampleRequest {
    const pixels = frame.size.width * frame.size.height;
    const total = Math.round(pixels * spp);
    const counts = this.#counts;
    this.#budget.write({ count: Math.floor(total / pixels), remainder: total % pixels });
    frame.recorder.stage('budget');
    frame.recorder.dispatchPixels(this.#kernel, { frame: frame.uniform, budget: this.#budget, counts }, frame.size);
    return { counts, total, maxCount: Math.ceil(total / pixels) };
  }
}
