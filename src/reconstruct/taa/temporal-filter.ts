import outputShader from '../../../shaders/reconstruct/taa/output.wgsl';
import prepareShader from '../../../shaders/reconstruct/taa/prepare.wgsl';
import resolveShader from '../../../shaders/reconstruct/taa/resolve.wgsl';
import settingsShader from '../../../shaders/reconstruct/taa/settings.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Slot, ValueSlot } from '../../frame/history.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import type { StructValues } from '../../gpu/struct.ts';
import type { Size } from '../../image/image.ts';
import type { ReconstructInput } from '../reconstructor.ts';
import { DebugImages, withDiagnostics } from './debug-images.ts';
import type { TaaOptions } from './taa-options.ts';

export interface FilterInput extends Pick<ReconstructInput, 'metering' | 'previousMetering' | 'isStill'> {
  /** On this frame's jittered grid. */
  readonly color: GPUTexture;
  /** Given when `color` is raw path samples. */
  readonly counts?: GPUTexture;
  /** Whether `color` has the noise of path samples. By default, if it has counts. */
  readonly isNoisy?: boolean;
  readonly motion: GPUTexture;
  readonly normal?: GPUTexture;
  readonly objectId?: GPUTexture;
  readonly reactive?: { readonly texture: GPUTexture; readonly channel: 'r' | 'a' };
  /** `color` is already final: it becomes the history, and is the result. */
  readonly isFinal?: boolean;
}

/** The filter's input for an image that is, or was made from, a frame's samples. */
export function filterInputOf({ guides, samples, ...rest }: ReconstructInput, color: GPUTexture): FilterInput {
  const { motion, normal, objectId, albedo } = guides;
  const counts = color === samples.radiance ? samples.counts : undefined;
  return { ...rest, color, counts, motion, normal, objectId, reactive: { texture: albedo, channel: 'a' } };
}

type Kernels = Readonly<Record<'prepare' | 'resolve' | 'output', Kernel>>;

const CHANNELS = { r: [1, 0, 0, 0], a: [0, 0, 0, 1] };
/** How long after motion the filter goes on correcting and forgetting, before it starts a mean. */
const FORGETTING_FRAMES = 20;
const ONE_TEXEL = { width: 1, height: 1 };

/** The three passes behind both anti-aliasing and upscaling. They remember 16 bytes a pixel, twice. */
export class TemporalFilter {
  readonly debug: DebugImages | undefined;
  readonly #options: TaaOptions;
  readonly #kernels: Kernels;
  readonly #fixedOutputSize: Size | undefined;
  readonly #settings: Uniform;
  readonly #sampler: GPUSampler;
  readonly #history: Readonly<Record<'colors' | 'accumulations' | 'surfaces', Slot<GPUTexture>>>;
  /** Since anything last moved; infinite if nothing has since the history began. */
  readonly #stillFrames: ValueSlot<number>;
  readonly #images: Readonly<Record<'samples' | 'reprojections' | 'output', GPUTexture>>;
  readonly #zeros: Readonly<Record<'float' | 'uint', GPUTexture>>;

  /** With `upscales` the output has the context's capacity; without, each frame's size. */
  static async create(context: StageContext, options: TaaOptions, upscales: boolean): Promise<TemporalFilter> {
    const { device } = context.resources;
    const constants = { UPSCALES: upscales };
    const [prepare, resolve, output] = await Promise.all([
      compileKernel(device, prepareShader),
      compileKernel(device, withDiagnostics(resolveShader, options.debug), { constants, filtered: ['previousColors'] }),
      compileKernel(device, outputShader, { constants }),
    ]);
    const debug = options.debug ? await DebugImages.create(context, upscales) : undefined;
    return new TemporalFilter(context, options, upscales, { prepare, resolve, output }, debug);
  }

  private constructor(
    { resources, history, capacity }: StageContext,
    options: TaaOptions,
    upscales: boolean,
    kernels: Kernels,
    debug: DebugImages | undefined,
  ) {
    const image = (name: string, format: GPUTextureFormat, size = capacity): GPUTexture =>
      resources.texture(`TAA ${name}`, size, format);
    this.debug = debug;
    this.#options = options;
    this.#kernels = kernels;
    this.#fixedOutputSize = upscales ? capacity : undefined;
    this.#settings = resources.uniform('TAA settings', settingsShader.structs.TaaSettings);
    this.#sampler = resources.device.createSampler({ minFilter: 'linear', magFilter: 'linear' });
    this.#history = {
      colors: history.slot(() => image('colour history', 'rgba16float')),
      accumulations: history.slot(() => image('weight history', 'r32uint')),
      surfaces: history.slot(() => image('surface history', 'r32uint')),
    };
    this.#stillFrames = history.value();
    this.#images = {
      samples: image('samples', 'rgba16float'),
      reprojections: image('reprojections', 'rg32uint'),
      output: image('output', 'rgba32float'),
    };
    this.#zeros = { float: image('zero', 'rgba16float', ONE_TEXEL), uint: image('zero', 'r32uint', ONE_TEXEL) };
  }

  record(frame: Frame, input: FilterInput): GPUTexture {
    const outputSize = this.#fixedOutputSize ?? frame.size;
    const stillFrames = input.isStill ? (this.#stillFrames.previous ?? 0) + 1 : 0;
    this.#stillFrames.current = frame.hasHistory ? stillFrames : Number.POSITIVE_INFINITY;
    this.#writeSettings(input, this.#restSettings(stillFrames, frame.size, outputSize));
    const { colors, accumulations, surfaces } = this.#history;
    const bindings = {
      ...this.#images,
      ...(this.debug && { diagnostics: this.debug.diagnostics }),
      frame: frame.uniform,
      settings: this.#settings,
      bilinear: this.#sampler,
      metering: input.metering,
      previousMetering: input.previousMetering,
      color: input.color,
      motion: input.motion,
      counts: input.counts ?? this.#zeros.uint,
      normal: input.normal ?? this.#zeros.float,
      objectId: input.objectId ?? this.#zeros.uint,
      reactive: input.reactive?.texture ?? this.#zeros.float,
      colors: colors.current,
      previousColors: colors.previous,
      accumulations: accumulations.current,
      previousAccumulations: accumulations.previous,
      surfaces: surfaces.current,
      previousSurfaces: surfaces.previous,
    };
    frame.recorder.dispatchPixels(this.#kernels.prepare, bindings, frame.size);
    frame.recorder.dispatchPixels(this.#kernels.resolve, bindings, outputSize);
    this.debug?.record(frame);
    if (input.isFinal) return input.color;
    frame.recorder.dispatchPixels(this.#kernels.output, bindings, outputSize);
    return this.#images.output;
  }

  /** A mean begun as soon as motion stops would keep that motion's blur and lag for hundreds of frames. */
  #restSettings(stillFrames: number, size: Size, outputSize: Size): StructValues {
    const { maxWeight, restWeight } = this.#options;
    const samplesPerFrame = (size.width * size.height) / (outputSize.width * outputSize.height);
    const keptFrames = Math.max(1 / maxWeight, stillFrames - FORGETTING_FRAMES);
    return {
      restWeight: Math.max(restWeight, 1 / (1 + keptFrames * samplesPerFrame)),
      isSettled: stillFrames > FORGETTING_FRAMES,
    };
  }

  #writeSettings({ counts, isNoisy, reactive, isStill, isFinal = false }: FilterInput, rest: StructValues): void {
    const { correction, debug: _, ...numbers } = this.#options;
    this.#settings.write({
      ...numbers,
      ...rest,
      clips: correction === 'clip',
      reactiveChannel: CHANNELS[reactive?.channel ?? 'r'],
      hasCounts: counts !== undefined,
      isNoisy: isNoisy ?? counts !== undefined,
      isStill,
      replacesHistory: isFinal,
    });
  }
}
