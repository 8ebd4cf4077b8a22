import restShader from '../../../shaders/reconstruct/neural/rest.wgsl';
import restBlend from '../../../shaders/reconstruct/neural/rest-blend.wgsl';
import restMeans from '../../../shaders/reconstruct/neural/rest-means.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Slot, ValueSlot } from '../../frame/history.ts';
import { compileKernels, type Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import { sameSize } from '../../image/image.ts';
import type { ReconstructInput } from '../reconstructor.ts';

/** After this many frames of rest, uniform counts do better: they keep each pixel on one stratified sequence. */
export const ADAPTIVE_REST_FRAMES = 15;

/** `GROUP` in rest-blend.wgsl. A square one's tile would not fit the default workgroup memory. */
const BLEND_GROUP = { width: 16, height: 8 };

type Kernels = Record<'restMeans' | 'restBlend', Kernel>;

interface Memory {
  readonly uniform: Uniform;
  readonly means: Slot<Record<'mean' | 'spread' | 'denoisedMean', GPUTexture>>;
}

/** While nothing moves, leads the denoised image to the plain mean of the samples, as fast as their noise allows. */
export class Rest {
  readonly #context: StageContext;
  readonly #kernels: Kernels;
  readonly #progress: ValueSlot<{ frames: number; number: number }>;
  #memory: Memory | undefined;

  static async create(context: StageContext): Promise<Rest> {
    return new Rest(context, await compileKernels(context.resources.device, { restMeans, restBlend }));
  }

  private constructor(context: StageContext, kernels: Kernels) {
    this.#context = context;
    this.#kernels = kernels;
    this.#progress = context.history.value();
  }

  /** How many frames the means hold once this one is in them. 0 if it is not at rest. */
  framesWith(frame: Frame, isStill: boolean): number {
    const previous = this.#progress.previous;
    // A mean at a smaller size would average away the jitter that the upscaler needs.
    if (!isStill || !frame.hasHistory || !previous || !sameSize(frame.size, this.#context.capacity)) return 0;
    // The same number draws the same samples, which would pass for an image without noise.
    return frame.number === previous.number ? 0 : previous.frames + 1;
  }

  /** Call it in every frame. At rest it rewrites `image`, the denoiser's output; otherwise it records nothing. */
  record(frame: Frame, { samples, metering, isStill }: ReconstructInput, image: GPUTexture): void {
    const frames = this.framesWith(frame, isStill);
    this.#progress.current = { frames, number: frame.number };
    if (frames === 0) return;
    this.#memory ??= this.#allocate();
    const { previous, current } = this.#memory.means;
    this.#memory.uniform.write({ frames });
    const bindings = {
      ...samples,
      ...current,
      frame: frame.uniform,
      rest: this.#memory.uniform,
      metering,
      image,
      previousMean: previous.mean,
      previousSpread: previous.spread,
      previousDenoisedMean: previous.denoisedMean,
    };
    frame.recorder.stage('rest');
    frame.recorder.dispatchPixels(this.#kernels.restMeans, bindings, frame.size);
    const across = Math.ceil(frame.size.width / BLEND_GROUP.width);
    frame.recorder.dispatch(
      this.#kernels.restBlend,
      bindings,
      across,
      Math.ceil(frame.size.height / BLEND_GROUP.height),
    );
  }

  #allocate(): Memory {
    const { resources, history, capacity } = this.#context;
    return {
      uniform: resources.uniform('rest', restShader.structs.Rest),
      means: history.slot(() => ({
        mean: resources.texture('mean of samples at rest', capacity, 'rgba32float'),
        spread: resources.texture('spread of samples at rest', capacity, 'rgba32float'),
        denoisedMean: resources.texture('mean of denoised images at rest', capacity, 'rgba32float'),
      })),
    };
  }
}
