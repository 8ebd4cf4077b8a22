import debugHistory from '../../../shaders/reconstruct/neural/debug-history.wgsl';
import debugImages from '../../../shaders/reconstruct/neural/debug-images.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Tier } from '../../gpu/device.ts';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import { compileTensorKernels } from '../../inference/tensor-kernels.ts';
import { createDebugImages, debugBindings } from '../taa/debug-images.ts';
import { type FusedHead, headOptions } from './fused-head.ts';

/** Runs the last filter pass again, keeping the parts that it blends. */
export class NeuralDebug {
  /** By the name of their display view. */
  readonly images: Readonly<Record<string, GPUTexture>>;
  readonly #kernels: readonly Kernel[];
  readonly #outputs: Bindings;

  static async create(context: StageContext, tier: Tier, head: FusedHead): Promise<NeuralDebug> {
    const { device } = context.resources;
    const [images, history] = await Promise.all([
      compileTensorKernels(device, { debugImages }, tier, headOptions(head)),
      compileTensorKernels(device, { debugHistory }, tier),
    ]);
    return new NeuralDebug(context, [images.debugImages, history.debugHistory]);
  }

  private constructor(context: StageContext, kernels: readonly Kernel[]) {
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

  record(frame: Frame, filterBindings: Bindings): void {
    const bindings = { ...filterBindings, ...this.#outputs };
    frame.recorder.stage('debug');
    for (const kernel of this.#kernels) frame.recorder.dispatchPixels(kernel, bindings, frame.size);
  }
}
