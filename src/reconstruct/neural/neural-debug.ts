import debugHistory from '../../../shaders/reconstruct/neural/debug-history.wgsl';
import debugImages from '../../../shaders/reconstruct/neural/debug-images.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Tier } from '../../gpu/device.ts';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import { type Rows, sizeWithin } from '../../inference/network.ts';
import { compileTensorKernels } from '../../inference/tensor-kernels.ts';
import { createDebugImages, debugBindings } from '../taa/debug-images.ts';
import { type FusedHead, headOptions } from './fused-head.ts';

type Kernels = Record<'debugImages' | 'debugHistory', Kernel>;

/** Runs the last filter pass again, keeping the parts that it blends. */
export class NeuralDebug {
  /** By the name of their display view. */
  readonly images: Readonly<Record<string, GPUTexture>>;
  readonly #kernels: Kernels;
  readonly #outputs: Bindings;

  static async create(context: StageContext, tier: Tier, head: FusedHead): Promise<NeuralDebug> {
    const { device } = context.resources;
    const [images, history] = await Promise.all([
      compileTensorKernels(device, { debugImages }, tier, headOptions(head)),
      compileTensorKernels(device, { debugHistory }, tier),
    ]);
    return new NeuralDebug(context, { ...images, ...history });
  }

  private constructor(context: StageContext, kernels: Kernels) {
    const { resources, capacity } = context;
    const filteredCurrent = resources.texture('filtered current frame', capacity, 'rgba32float');
    const filteredHistory = resources.texture('filtered history', capacity, 'rgba32float');
    const temporal = createDebugImages(context);
    this.#kernels = kernels;
    this.#outputs = { filteredCurrent, filteredHistory, ...debugBindings(temporal) };
    this.images = {
      ...temporal,
      'filtered-current': filteredCurrent,
      'filtered-history': filteredHistory,
      'alpha-t': temporal['history-weight'],
    };
  }

  /** Follows the filter on the same rows. */
  record(frame: Frame, filterBindings: Bindings, rows: Rows): void {
    const { recorder, size } = frame;
    const bindings = { ...filterBindings, ...this.#outputs };
    recorder.stage('debug');
    recorder.dispatchPixels(this.#kernels.debugImages, bindings, sizeWithin(size, rows));
    if (rows.end >= size.height) recorder.dispatchPixels(this.#kernels.debugHistory, bindings, size);
  }
}
