import meanTiles from '../../../shaders/common/mean-tiles.wgsl';
import neuralShader from '../../../shaders/reconstruct/neural/neural.wgsl';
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
import { type Network, paddedSize, type Tensor } from '../../inference/network.ts';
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

function inputBindings({ binding, overflow }: Tensor): Bindings {
  return { features: binding, ...(overflow && { overflowFeatures: overflow.binding }) };
}

function overflowPlane({ channels, overflow }: Tensor): number {
  return overflow?.firstPlane ?? Math.ceil(channels / 4);
}

/** Neural temporal adaptive sampling and denoising (Hasselgren et al. 2020). */
export class Neural implements Reconstructor {
  readonly pixelSampling = 'area';
  readonly #parts: Parts;
  readonly #uniform: Uniform;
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
    this.#uniform = resources.uniform('neural', neuralShader.structs.Neural);
    this.#image = resources.texture('denoised image', capacity, 'rgba32float');
    const meanLogDepth = resources.buffer('mean log depth', 4);
    this.#scratch = {
      neural: this.#uniform,
      tileSums: resources.buffer('depth tiles', 8 * tileCount(capacity)),
      mean: meanLogDepth,
      overflowFeatures: resources.buffer('unused input planes', 0),
      meanLogDepth,
      warpedColor: resources.texture('warped history', capacity, 'rgba16float'),
      warpedState: resources.texture('warped state', capacity, 'rgba16float'),
      warpedCues: resources.texture('history cues', capacity, 'rgba16float'),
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
    const { kernels, sampler, denoiser, rest } = this.#parts;
    const { recorder, size } = frame;
    const padded = paddedSize(size);
    // With no sampler, its features go where the denoiser's will overwrite them.
    const { input } = sampler?.network ?? denoiser;
    this.#uniform.write({
      samplerInput: input.layout(padded),
      denoiserInput: denoiser.input.layout(padded),
      spp,
      samplerOverflowPlane: overflowPlane(input),
      denoiserOverflowPlane: overflowPlane(denoiser.input),
    });
    const { color: previousColor, state: previousState, past: previousPast } = this.#memory.previous;
    const bindings = {
      ...this.#bindings(frame, guides),
      previousColor,
      previousState,
      previousPast,
      ...inputBindings(input),
    };
    recorder.stage('warp');
    recorder.dispatchPixels(kernels.sumDepths, bindings, size);
    recorder.dispatch(kernels.meanTiles, bindings, 1);
    recorder.dispatchPixels(kernels.packSampler, bindings, padded);
    if (!sampler || rest.framesWith(frame, isStill) > ADAPTIVE_REST_FRAMES) return undefined;
    recorder.stage('sampler');
    sampler.network.record(recorder, padded);
    return sampler.budget.record(frame, sampler.network.outputs.logits, spp);
  }

  reconstruct(frame: Frame, input: ReconstructInput): GPUTexture {
    const { guides, samples, metering, previousMetering } = input;
    const { kernels, denoiser, filter, rest, debug } = this.#parts;
    const { recorder } = frame;
    const padded = paddedSize(frame.size);
    const bindings = { ...this.#bindings(frame, guides), ...samples, metering, previousMetering };
    recorder.stage('pack');
    recorder.dispatchPixels(
      kernels.packDenoiser,
      { ...bindings, ...filter.inputs, ...inputBindings(denoiser.input) },
      padded,
    );
    recorder.stage('denoiser');
    denoiser.record(recorder, padded);
    const filterBindings = filter.record(frame, denoiser.outputs, {
      ...bindings,
      ...this.#memory.current,
      image: this.#image,
    });
    debug?.record(frame, filterBindings);
    rest.record(frame, input, this.#image);
    return this.#image;
  }

  #bindings(frame: Frame, { albedo, normal, motion }: Guides): Bindings {
    return { ...this.#scratch, frame: frame.uniform, albedo, normal, motion };
  }
}
