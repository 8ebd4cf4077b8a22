import meanTiles from '../../shaders/common/mean-tiles.wgsl';
import scanTiles from '../../shaders/common/scan-tiles.wgsl';
import budgetShader from '../../shaders/sampling/budget.wgsl';
import countBins from '../../shaders/sampling/count-bins.wgsl';
import roundShares from '../../shaders/sampling/round-shares.wgsl';
import solveShares from '../../shaders/sampling/solve-shares.wgsl';
import sumLogits from '../../shaders/sampling/sum-logits.wgsl';
import sumShares from '../../shaders/sampling/sum-shares.wgsl';
import { type Frame, type StageContext, tileCount } from '../frame/frame.ts';
import type { SampleRequest } from '../frame/images.ts';
import type { Tier } from '../gpu/device.ts';
import type { Kernel } from '../gpu/kernel.ts';
import type { Uniform } from '../gpu/resources.ts';
import type { Tensor } from '../inference/network.ts';
import { compileTensorKernels } from '../inference/tensor-kernels.ts';
import { countImage } from './count-image.ts';

const SHADERS = { sumLogits, meanTiles, countBins, solveShares, sumShares, scanTiles, roundShares };
type Kernels = Record<keyof typeof SHADERS, Kernel>;

// SHARE_BITS and BINS of budget.wgsl.
const SHARES_PER_SAMPLE = 256;
const BINS = 511;

/** The fewest and most samples that one pixel may get. */
export function countLimits(spp: number): { floor: number; cap: number } {
  return { floor: spp >= 2 ? 1 : 0, cap: Math.max(63, Math.ceil(4 * spp)) };
}

/** Shares out exactly round(pixels x spp) samples by a softmax over the whole image, within `countLimits`. */
export class SoftmaxBudget {
  readonly #kernels: Kernels;
  readonly #budget: Uniform;
  readonly #counts: GPUTexture;
  readonly #buffers: Record<'tileSums' | 'mean' | 'histogram' | 'shares', GPUBuffer>;

  static async create(context: StageContext, tier: Tier): Promise<SoftmaxBudget> {
    return new SoftmaxBudget(context, await compileTensorKernels(context.resources.device, SHADERS, tier));
  }

  private constructor(context: StageContext, kernels: Kernels) {
    const { resources, capacity } = context;
    this.#kernels = kernels;
    this.#budget = resources.uniform('budget', budgetShader.structs.Budget);
    this.#counts = countImage(context);
    this.#buffers = {
      tileSums: resources.buffer('budget tiles', 8 * (tileCount(capacity) + 1)),
      mean: resources.buffer('mean logit', 4),
      histogram: resources.buffer('logit histogram', 4 * BINS),
      shares: resources.buffer('shares', 8 * (BINS + 1)),
    };
  }

  record(frame: Frame, logits: Tensor, spp: number): SampleRequest {
    const { recorder, size } = frame;
    const pixels = size.width * size.height;
    const total = Math.round(pixels * spp);
    const { floor, cap } = countLimits(spp);
    const totalShares = (total - floor * pixels) * SHARES_PER_SAMPLE;
    this.#budget.write({
      floorCount: floor,
      maxShare: (cap - floor) * SHARES_PER_SAMPLE,
      totalShares: totalShares % 2 ** 32,
      roughTotalShares: totalShares,
    });
    const counts = this.#counts;
    const bindings = {
      ...this.#buffers,
      frame: frame.uniform,
      budget: this.#budget,
      logits: logits.binding,
      logitsLayout: logits.layout,
      counts,
    };
    const kernels = this.#kernels;
    recorder.stage('budget');
    recorder.dispatchPixels(kernels.sumLogits, bindings, size);
    recorder.dispatch(kernels.meanTiles, bindings, 1);
    recorder.dispatchPixels(kernels.countBins, bindings, size);
    recorder.dispatch(kernels.solveShares, bindings, 1);
    recorder.dispatchPixels(kernels.sumShares, bindings, size);
    recorder.dispatch(kernels.scanTiles, bindings, 1);
    recorder.dispatchPixels(kernels.roundShares, bindings, size);
    return { counts, total, maxCount: cap };
  }
}
