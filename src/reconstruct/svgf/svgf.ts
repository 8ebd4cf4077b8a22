import aTrousShader from '../../../shaders/reconstruct/svgf/a-trous.wgsl';
import estimateVarianceShader from '../../../shaders/reconstruct/svgf/estimate-variance.wgsl';
import modulateShader from '../../../shaders/reconstruct/svgf/modulate.wgsl';
import reprojectShader from '../../../shaders/reconstruct/svgf/reproject.wgsl';
import texelShader from '../../../shaders/reconstruct/svgf/texel.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Slot } from '../../frame/history.ts';
import { type Bindings, compileKernel, compileKernels, type Kernel } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';
import type { ReconstructInput, Reconstructor } from '../reconstructor.ts';
import { DebugImages, type TemporalDebugImages, withDiagnostics } from '../taa/debug-images.ts';
import { filterInputOf, TemporalFilter } from '../taa/temporal-filter.ts';
import { checkedSvgfOptions, SVGF_PRESETS, type SvgfOptions, type SvgfParameters } from './svgf-options.ts';

interface Parts {
  readonly kernels: Readonly<Record<'reproject' | 'estimateVariance' | 'modulate', Kernel>>;
  /** One for each level of the a-trous filter, finest first. */
  readonly levels: readonly Kernel[];
  readonly antialiaser: TemporalFilter | undefined;
  readonly debug: DebugImages | undefined;
}

/** Spatiotemporal variance-guided filtering (Schied et al. 2017). It needs jittered frames: see `haltonJitter`. */
export class Svgf implements Reconstructor {
  readonly pixelSampling = 'point';
  readonly debugImages: TemporalDebugImages | undefined;
  readonly #parts: Parts;
  readonly #settings: Uniform;
  readonly #texels: Slot<GPUTexture>;
  readonly #moments: Slot<GPUTexture>;
  readonly #scratch: readonly [GPUTexture, GPUTexture];
  readonly #output: GPUTexture;
  readonly #noObjectId: GPUTexture;

  static async create(context: StageContext, options?: Partial<SvgfOptions>): Promise<Svgf> {
    const { preset, antialias, taa, debug } = checkedSvgfOptions(options);
    const { passes, ...settings } = SVGF_PRESETS[preset];
    const { device } = context.resources;
    const [kernels, ...levels] = await Promise.all([
      compileKernels(device, {
        reproject: withDiagnostics(reprojectShader, debug),
        estimateVariance: estimateVarianceShader,
        modulate: modulateShader,
      }),
      ...Array.from({ length: passes }, (_, i) =>
        compileKernel(device, aTrousShader, { constants: { STRIDE: 2 ** i } }),
      ),
    ]);
    return new Svgf(context, settings, {
      kernels,
      levels,
      antialiaser: antialias ? await TemporalFilter.create(context, taa, false) : undefined,
      debug: debug ? await DebugImages.create(context, false) : undefined,
    });
  }

  private constructor(context: StageContext, settings: Omit<SvgfParameters, 'passes'>, parts: Parts) {
    const { resources, history, capacity } = context;
    const image = (name: string, format: GPUTextureFormat): GPUTexture =>
      resources.texture(`SVGF ${name}`, capacity, format);
    this.#parts = parts;
    this.debugImages = parts.debug?.images;
    this.#settings = resources.uniform('SVGF settings', texelShader.structs.SvgfSettings);
    this.#settings.write({ ...settings, followsJitter: !parts.antialiaser });
    this.#texels = history.slot(() => image('illumination history', 'rgba32uint'));
    this.#moments = history.slot(() => image('moments', 'rgba32float'));
    this.#scratch = [image('illumination', 'rgba32uint'), image('illumination', 'rgba32uint')];
    this.#output = image('output', 'rgba32float');
    this.#noObjectId = resources.texture('SVGF zero', { width: 1, height: 1 }, 'r32uint');
  }

  reconstruct(frame: Frame, input: ReconstructInput): GPUTexture {
    const { kernels, levels, antialiaser, debug } = this.#parts;
    const shared = this.#bindings(frame, input);
    const run = (kernel: Kernel, images: Bindings): void =>
      frame.recorder.dispatchPixels(kernel, { ...shared, ...images }, frame.size);

    frame.recorder.stage('svgf');
    run(kernels.reproject, { filtered: this.#scratch[1] });
    run(kernels.estimateVariance, { texels: this.#scratch[1], filtered: this.#scratch[0] });
    let texels = this.#scratch[0];
    for (const [level, kernel] of levels.entries()) {
      // The first level's result is the next frame's history.
      const filtered = level === 0 ? this.#texels.current : this.#scratch[level % 2];
      run(kernel, { texels, filtered });
      texels = filtered;
    }
    run(kernels.modulate, { texels, output: this.#output });
    const image = antialiaser?.record(frame, filterInputOf(input, this.#output)) ?? this.#output;
    debug?.record(frame, antialiaser?.debug);
    return image;
  }

  #bindings(frame: Frame, { guides, samples, metering, previousMetering }: ReconstructInput): Bindings {
    const { debug } = this.#parts;
    return {
      ...guides,
      ...samples,
      ...(debug && { diagnostics: debug.diagnostics }),
      objectId: guides.objectId ?? this.#noObjectId,
      frame: frame.uniform,
      settings: this.#settings,
      metering,
      previousMetering,
      previousTexels: this.#texels.previous,
      moments: this.#moments.current,
      previousMoments: this.#moments.previous,
    };
  }
}
