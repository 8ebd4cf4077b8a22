import meanTiles from '../../../shaders/common/mean-tiles.wgsl';
import packDenoiser from '../../../shaders/reconstruct/neural/pack-denoiser.wgsl';
import packSampler from '../../../shaders/reconstruct/neural/pack-sampler.wgsl';
import sumDepths from '../../../shaders/reconstruct/neural/sum-depths.wgsl';
import { type Frame, type StageContext, tileCount } from '../../frame/frame.ts';
import type { Slot } from '../../frame/history.ts';
import type { Guides, SampleRequest } from '../../frame/images.ts';
import type { Tier } from '../../gpu/device.ts';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import type { Backend } from '../../inference/library/backend.ts';
import { createLibraryNetworks } from '../../inference/library/networks.ts';
import { createTensor, type Network, paddedSize, sizeWithin, type Tensor } from '../../inference/network.ts';
import { compileTensorKernels } from '../../inference/tensor-kernels.ts';
import { createWgslNetworks } from '../../inference/wgsl/networks.ts';
import { detachHead } from '../../model/detach-head.ts';
import type { Model } from '../../model/model.ts';
import { SoftmaxBudget } from '../../sampling/softmax-budget.ts';
import type { ReconstructInput, Reconstructor } from '../reconstructor.ts';
import { MAX_FUSED_CHANNELS } from './fused-head.ts';
import { KernelFilter } from './kernel-filter.ts';
import { NeuralDebug } from './neural-debug.ts';
import { ADAPTIVE_REST_FRAMES, Rest } from './rest.ts';

export interface NeuralOptions {
  readonly model: Model;
  readonly backend?: 'wgsl' | Backend;
  readonly tier: Tier;
  /** Without it the sampler is neither loaded nor run. */
  readonly adaptive: boolean;
  readonly debug?: boolean;
}

const SHADERS = { sumDepths, meanTiles, packSampler, packDenoiser };

interface Parts {
  readonly kernels: Record<keyof typeof SHADERS, Kernel>;
  readonly denoiser: Network;
  readonly filter: KernelFilter;
  readonly rest: Rest;
  readonly sampler?: { readonly network: Network; readonly budget: SoftmaxBudget };
  readonly debug?: NeuralDebug;
}

/** Neural temporal adaptive sampling and denoising (Hasselgren et al. 2020). */
export class Neural implements Reconstructor {
  readonly pixelSampling = 'area';
  readonly #parts: Parts;
  readonly #budget: Uniform;
  /** Stands for the sampler's input in a frame that runs no sampler. */
  readonly #noFeatures: Tensor;
  readonly #image: GPUTexture;
  readonly #scratch: Bindings;
  readonly #memory: Slot<{ color: GPUTexture; state: GPUTexture; past: GPUTexture }>;

  static async create(context: StageContext, options: NeuralOptions): Promise<Neural> {
    const { model, backend = 'wgsl', tier, adaptive, debug } = options;
    const { resources, capacity } = context;
    // The libraries run a model's files as they are.
    const { graph, head } = detachHead(model.denoiser, 'full', backend === 'wgsl' ? MAX_FUSED_CHANNELS : 0);
    const graphs = adaptive ? [model.sampler, graph] : [graph];
    const [networks, kernels, filter, rest, budget, debugImages] = await Promise.all([
      backend === 'wgsl'
        ? createWgslNetworks(resources, graphs, { tier, capacity: paddedSize(capacity) })
        : createLibraryNetworks(backend, resources, graphs, { tier, capacity: paddedSize(capacity) }),
      compileTensorKernels(resources.device, SHADERS, tier),
      KernelFilter.create(context, tier, head),
      Rest.create(context),
      adaptive ? SoftmaxBudget.create(context, tier) : undefined,
      debug ? NeuralDebug.create(context, tier, head) : undefined,
    ]);
    const sampler = budget && { network: networks[0], budget };
    const denoiser = networks[graphs.length - 1];
    return new Neural(context, { kernels, denoiser, filter, rest, sampler, debug: debugImages });
  }

  private constructor({ resources, history, capacity }: StageContext, parts: Parts) {
    this.#parts = parts;
    this.#budget = resources.uniform('sampler budget', packSampler.structs.Budget);
    const [all, none] = [paddedSize(capacity).height, 0].map((end) => ({ first: 0, end }));
    this.#noFeatures = createTensor(
      resources,
      { channels: 0, level: 0 },
      resources.buffer('no features', 0),
      all,
      none,
    );
    this.#image = resources.texture('denoised image', capacity, 'rgba32float');
    const meanLogDepth = resources.buffer('mean log depth', 4);
    this.#scratch = {
      budget: this.#budget,
      tileSums: resources.buffer('depth tiles', 8 * tileCount(capacity)),
      mean: meanLogDepth,
      meanLogDepth,
      warpedColor: resources.texture('warped history', capacity, 'rgba16float'),
    };
    this.#memory = history.slot(() => ({
      color: resources.texture('history', capacity, 'rgba16float'),
      state: resources.texture('recurrent state', capacity, 'rgba16float'),
      past: resources.texture('history depth and age', capacity, 'rg32uint'),
    }));
  }

  get debugImages(): Readonly<Record<string, GPUTexture>> | undefined {
    return this.#parts.debug?.images;
  }

  placeSamples(frame: Frame, guides: Guides, spp: number, isStill: boolean): SampleRequest | undefined {
    const { kernels, sampler, rest } = this.#parts;
    const { recorder, size } = frame;
    const bindings = this.#bindings(frame, guides);
    const writeInput = (input: Tensor): void => {
      recorder.stage('warp');
      recordPacking(frame, kernels.packSampler, bindings, input);
      recorder.stage('sampler');
    };
    this.#budget.write({ spp });
    recorder.stage('warp');
    recorder.dispatchPixels(kernels.sumDepths, bindings, size);
    recorder.dispatch(kernels.meanTiles, bindings, 1);
    let request: SampleRequest | undefined;
    if (!sampler || rest.framesWith(frame, isStill) > ADAPTIVE_REST_FRAMES) writeInput(this.#noFeatures);
    else {
      sampler.network.record(recorder, paddedSize(size), {
        writeInput,
        readOutputs({ logits }) {
          request = sampler.budget.record(frame, logits, spp);
        },
      });
    }
    return request;
  }

  reconstruct(frame: Frame, input: ReconstructInput): GPUTexture {
    const { guides, samples, metering, previousMetering } = input;
    const { kernels, denoiser, filter, rest, debug } = this.#parts;
    const { recorder } = frame;
    const bindings = Object.assign(this.#bindings(frame, guides), samples, filter.inputs, this.#memory.current, {
      metering,
      previousMetering,
      image: this.#image,
    });
    denoiser.record(recorder, paddedSize(frame.size), {
      writeInput(features) {
        recorder.stage('pack');
        recordPacking(frame, kernels.packDenoiser, bindings, features);
        recorder.stage('denoiser');
      },
      readOutputs(heads) {
        const filterBindings = filter.record(frame, heads, bindings);
        debug?.record(frame, filterBindings, heads.full.rows);
        recorder.stage('denoiser');
      },
    });
    rest.record(frame, input, this.#image);
    return this.#image;
  }

  #bindings(frame: Frame, { albedo, normal, motion }: Guides): Bindings {
    const { color: previousColor, state: previousState, past: previousPast } = this.#memory.previous;
    return {
      frame: frame.uniform,
      albedo,
      normal,
      motion,
      previousColor,
      previousState,
      previousPast,
      ...this.#scratch,
    };
  }
}

function recordPacking({ recorder, size }: Frame, kernel: Kernel, shared: Bindings, input: Tensor): void {
  const bindings = { features: input.binding, featureLayout: input.layout, ...shared };
  recorder.dispatchPixels(kernel, bindings, sizeWithin(paddedSize(size), input.rows));
}
