import type { Frame } from '../frame/frame.ts';
import type { Guides, PixelSampling, SampleRequest, Samples } from '../frame/images.ts';

export interface ReconstructInput {
  readonly guides: Guides;
  readonly samples: Samples;
  /** This frame's `Metering` (shaders/frame/metering.wgsl): the exposure that brings radiance into a working range. */
  readonly metering: GPUBuffer;
  /** The last committed frame's, for rescaling history that was stored with exposure applied. */
  readonly previousMetering: GPUBuffer;
  /** Whether the camera and the scene are exactly as they were in the last frame. */
  readonly isStill: boolean;
}

/** A way to turn a frame's samples and the history into an image. */
export interface Reconstructor {
  readonly pixelSampling: PixelSampling;
  /** Comes before `reconstruct`, and places a mean of `spp` samples a pixel. No request means uniform counts. */
  placeSamples?(frame: Frame, guides: Guides, spp: number, isStill: boolean): SampleRequest | undefined;
  /** Gives an rgba32float image of the frame's size: linear radiance, no exposure, alpha premultiplied. */
  reconstruct(frame: Frame, input: ReconstructInput): GPUTexture;
  /** Images of the method's inner state, by name, as of the frame just recorded. Only with the `debug` option. */
  readonly debugImages?: Readonly<Record<string, GPUTexture>>;
}
