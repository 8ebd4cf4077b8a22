import { AutoExposure } from '../frame/exposure.ts';
import { type Frame, type FrameRequest, FrameSequence, type StageContext } from '../frame/frame.ts';
import type { Guides, SampleRequest, Samples } from '../frame/images.ts';
import type { Recorder } from '../gpu/recorder.ts';
import type { Reconstructor } from '../reconstruct/reconstructor.ts';
import { UniformBudget } from '../sampling/uniform-budget.ts';

/** A frame whose guides are known. */
export interface GuidedFrame {
  readonly frame: Frame;
  readonly method: Reconstructor;
  readonly guides: Guides;
  readonly spp: number;
  readonly isStill: boolean;
}

/**
 * All of a frame but its tracing, in two steps: guides in, counts out; then samples in, image out. Our tracer and a
 * host's both work through it.
 */
export class Reconstruction {
  readonly #frames: FrameSequence;
  readonly #budget: UniformBudget;
  readonly #exposure: AutoExposure;

  static async create(context: StageContext): Promise<Reconstruction> {
    const [budget, exposure] = await Promise.all([UniformBudget.create(context), AutoExposure.create(context)]);
    return new Reconstruction(context, budget, exposure);
  }

  private constructor(context: StageContext, budget: UniformBudget, exposure: AutoExposure) {
    this.#frames = new FrameSequence(context);
    this.#budget = budget;
    this.#exposure = exposure;
  }

  begin(recorder: Recorder, request: FrameRequest): Frame {
    return this.#frames.begin(recorder, request);
  }

  placeSamples({ frame, method, guides, spp, isStill }: GuidedFrame): SampleRequest {
    return method.placeSamples?.(frame, guides, spp, isStill) ?? this.evenCounts(frame, spp);
  }

  /** A frame has one set of even counts: a second call replaces the first. */
  evenCounts(frame: Frame, spp: number): SampleRequest {
    return this.#budget.record(frame, spp);
  }

  reconstruct(guided: GuidedFrame, samples: Samples): { image: GPUTexture; metering: GPUBuffer } {
    const { frame, method, guides, isStill } = guided;
    const { metering, previousMetering } = this.#exposure.record(frame, samples);
    return { image: method.reconstruct(frame, { guides, samples, metering, previousMetering, isStill }), metering };
  }
}
