import shader from '../../../shaders/reconstruct/accumulate/accumulate.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Slot } from '../../frame/history.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import { sameSize } from '../../image/image.ts';
import type { ReconstructInput, Reconstructor } from '../reconstructor.ts';

/** The plain, unbiased mean of all samples since anything last moved. */
export class Accumulate implements Reconstructor {
  readonly pixelSampling = 'area';
  readonly #kernel: Kernel;
  readonly #accumulation: Uniform;
  readonly #images: Slot<{ mean: GPUTexture; total: GPUTexture }>;

  static async create(context: StageContext): Promise<Accumulate> {
    return new Accumulate(context, await compileKernel(context.resources.device, shader));
  }

  private constructor({ resources, history, capacity }: StageContext, kernel: Kernel) {
    this.#kernel = kernel;
    this.#accumulation = resources.uniform('accumulation', shader.structs.Accumulation);
    this.#images = history.slot(() => ({
      mean: resources.texture('accumulated mean', capacity, 'rgba32float'),
      total: resources.texture('accumulated count', capacity, 'r32float'),
    }));
  }

  reconstruct(frame: Frame, { samples, isStill }: ReconstructInput): GPUTexture {
    const { previous, current } = this.#images;
    this.#accumulation.write({ continues: frame.hasHistory && isStill && sameSize(frame.size, frame.previousSize) });
    const bindings = {
      ...samples,
      ...current,
      frame: frame.uniform,
      accumulation: this.#accumulation,
      previousMean: previous.mean,
      previousTotal: previous.total,
    };
    frame.recorder.stage('accumulate');
    frame.recorder.dispatchPixels(this.#kernel, bindings, frame.size);
    return current.mean;
  }
}
