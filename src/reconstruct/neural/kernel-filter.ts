import filterFull from '../../../shaders/reconstruct/neural/filter-full.wgsl';
import filterHalf from '../../../shaders/reconstruct/neural/filter-half.wgsl';
import filterQuarter from '../../../shaders/reconstruct/neural/filter-quarter.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Tier } from '../../gpu/device.ts';
import type { Bindable, Bindings, Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import type { Size } from '../../image/image.ts';
import { paddedSize, sizeWithin, type Tensor } from '../../inference/network.ts';
import { compileTensorKernels } from '../../inference/tensor-kernels.ts';
import { createHeadUniform, type FusedHead, headOptions } from './fused-head.ts';

/** Coarse to fine, as they are filtered. */
const SCALES = [
  { name: 'quarter', divisor: 4, tile: 8 },
  { name: 'half', divisor: 2, tile: 16 },
  { name: 'full', divisor: 1, tile: 16 },
] as const;
type ScaleName = (typeof SCALES)[number]['name'];

interface ScaleImages {
  readonly noisy: GPUTexture;
  /** The full scale writes the output and the history instead. */
  readonly filtered?: GPUTexture;
}

function divide({ width, height }: Size, divisor: number): Size {
  return { width: Math.ceil(width / divisor), height: Math.ceil(height / divisor) };
}

/** Applies the denoiser's predicted kernels at three scales, merges them, and blends in the filtered history. */
export class KernelFilter {
  /** For the pass that writes the noisy image's three scales. */
  readonly inputs: Bindings;
  readonly #kernels: Record<ScaleName, Kernel>;
  readonly #images: readonly ScaleImages[];
  readonly #headConvolution: Uniform;

  static async create(context: StageContext, tier: Tier, head: FusedHead): Promise<KernelFilter> {
    const { device } = context.resources;
    const [coarse, full] = await Promise.all([
      compileTensorKernels(device, { quarter: filterQuarter, half: filterHalf }, tier),
      compileTensorKernels(device, { full: filterFull }, tier, headOptions(head)),
    ]);
    return new KernelFilter(context, { ...coarse, ...full }, head);
  }

  private constructor({ resources, capacity }: StageContext, kernels: Record<ScaleName, Kernel>, head: FusedHead) {
    this.#headConvolution = createHeadUniform(resources, head);
    this.#kernels = kernels;
    this.#images = SCALES.map(({ name, divisor }) => {
      const size = divide(paddedSize(capacity), divisor);
      return {
        noisy: resources.texture(`noisy image, ${name} size`, size, 'rgba16float'),
        ...(divisor > 1 && { filtered: resources.texture(`filtered image, ${name} size`, size, 'rgba16float') }),
      };
    });
    const [noisyQuarter, noisyHalf, noisyFull] = this.#images.map(({ noisy }) => noisy);
    this.inputs = { noisyQuarter, noisyHalf, noisyFull };
  }

  /**
   * Filters the heads' rows. `shared` holds the guides, the history and the outputs. Gives all that the full scale was
   * bound to.
   */
  record(frame: Frame, heads: Readonly<Record<string, Tensor>>, shared: Bindings): Bindings {
    const bindings: Record<string, Bindable> = { ...shared, headConvolution: this.#headConvolution };
    frame.recorder.stage('filter');
    for (const [level, { name, divisor, tile }] of SCALES.entries()) {
      const { binding, layout, rows } = heads[name];
      // What the last scale wrote and read is now the coarser one's.
      bindings.coarser = bindings.filtered;
      bindings.coarserHead = bindings.head;
      bindings.coarserLayout = bindings.headLayout;
      Object.assign(bindings, this.#images[level], { head: binding, headLayout: layout });
      const size = sizeWithin(divide(frame.size, divisor), rows);
      frame.recorder.dispatchPixels(this.#kernels[name], bindings, size, tile);
    }
    return bindings;
  }
}
