import shader from '../../../shaders/reconstruct/accumulate/accumulate.wgsl';
import debugShader from '../../../shaders/reconstruct/accumulate/debug-images.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Slot } from '../../frame/history.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import { sameSize } from '../../image/image.ts';
import type { ReconstructInput, Reconstructor } from '../reconstructor.ts';
import { createDebugImages, debugBindings, type TemporalDebugImages } from '../taa/debug-images.ts';

/** The plain, unbiased mean of all samples since anything last moved. */
export class Accumulate implements Reconstructor {
  readonly pixelSampling = 'area';
  readonly debugImages: TemporalDebugImages | undefined;
  readonly #kernel: Kernel;
  readonly #debugKernel: Kernel | undefined;
  readonly #accumulation: Uniform;
  readonly #images: Slot<{ mean: GPUTexture; total: GPUTexture }>;

  static async create(context: StageContext, { debug = false } = {}): Promise<Accumulate> {
    const { device } = context.resources;
    const debugKernel = debug ? await compileKernel(device, debugShader) : undefined;
    return new Accumulate(context, await compileKernel(device, shader), debugKernel);
  }

  private constructor(context: StageContext, kernel: Kernel, debugKernel: Kernel | undefined) {
    const { resources, history, capacity } = context;
    this.debugImages = debugKernel && createDebugImages(context);
    this.#debugKernel = debugKernel;
    this.#kernel = kernel;
    this.#accumulation = resources.uniform('accumulation', shader.structs.Accumulation);
    this.#images = history.slot(() => ({
      mean: resources.texture('accumulated mean', capacity, 'rgba32float'),
      total: resources.texture('accumulated count', capacity, 'r32float'),
    }));
  }

  reconstruct(frame: Frame, { samples, metering, isStill }: ReconstructInput): GPUTexture {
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
    if (this.#debugKernel && this.debugImages) {
      const debug = { ...bindings, ...debugBindings(this.debugImages), metering };
      frame.recorder.dispatchPixels(this.#debugKernel, debug, frame.size);
    }
    return current.mean;
  }
}
