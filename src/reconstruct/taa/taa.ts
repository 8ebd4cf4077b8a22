import type { Frame, StageContext } from '../../frame/frame.ts';
import type { ReconstructInput, Reconstructor } from '../reconstructor.ts';
import type { TemporalDebugImages } from './debug-images.ts';
import { checkedTaaOptions, type TaaOptions } from './taa-options.ts';
import { filterInputOf, TemporalFilter } from './temporal-filter.ts';

/** Temporal anti-aliasing after Karis 2014 and Salvi 2016. It needs jittered frames: see `haltonJitter`. */
export class Taa implements Reconstructor {
  readonly pixelSampling = 'point';
  readonly debugImages: TemporalDebugImages | undefined;
  readonly #filter: TemporalFilter;

  static async create(context: StageContext, options?: Partial<TaaOptions>): Promise<Taa> {
    return new Taa(await TemporalFilter.create(context, checkedTaaOptions(options), false));
  }

  private constructor(filter: TemporalFilter) {
    this.#filter = filter;
    this.debugImages = filter.debug?.images;
  }

  reconstruct(frame: Frame, input: ReconstructInput): GPUTexture {
    frame.recorder.stage('taa');
    return this.#filter.record(frame, filterInputOf(input, input.samples.radiance));
  }
}
