import type { Offset, StageContext } from '../frame/frame.ts';
import { type Size, sameSize } from '../image/image.ts';
import type { Model } from '../model/model.ts';
import { Accumulate } from '../reconstruct/accumulate/accumulate.ts';
import { Neural } from '../reconstruct/neural/neural.ts';
import type { Reconstructor } from '../reconstruct/reconstructor.ts';
import { Svgf } from '../reconstruct/svgf/svgf.ts';
import { haltonJitter, UPSCALE_JITTER } from '../reconstruct/taa/jitter.ts';
import { Taa } from '../reconstruct/taa/taa.ts';
import { Upscaler } from '../reconstruct/upscale/upscaler.ts';
import { type RenderSettings, tierOf, upscales } from './settings.ts';

/** The reconstructor that the settings name, with the upscaler behind it if they ask for one. */
export async function createMethod(context: StageContext, settings: RenderSettings): Promise<Reconstructor> {
  const { debug, colorCorrection } = settings;
  if (!upscales(settings)) return createReconstructor(context, settings);
  // A filter at the traced size would average away the jitter that the upscaler draws its detail from.
  const upscalesSamples = settings.method === 'taa' || settings.method === 'accumulate';
  const [upscaler, inner] = await Promise.all([
    Upscaler.create(context, { debug: debug && upscalesSamples, colorCorrection }),
    upscalesSamples ? undefined : createReconstructor(context, settings),
  ]);
  return {
    pixelSampling: inner?.pixelSampling ?? 'point',
    placeSamples: inner?.placeSamples?.bind(inner),
    reconstruct: (frame, input) =>
      upscaler.upscale(frame, input, inner?.reconstruct(frame, input) ?? input.samples.radiance),
    debugImages: (inner ?? upscaler).debugImages,
  };
}

function createReconstructor(context: StageContext, settings: RenderSettings): Promise<Reconstructor> {
  const { debug, colorCorrection } = settings;
  switch (settings.method) {
    case 'neural':
      return Neural.create(context, {
        model: settings.model as Model,
        backend: settings.backend,
        tier: tierOf(context.resources.device, settings),
        adaptive: settings.sampling === 'adaptive',
        debug,
      });
    case 'svgf':
      return Svgf.create(context, { debug, taa: { colorCorrection }, antialias: !upscales(settings) });
    case 'taa':
      return Taa.create(context, { debug, colorCorrection });
    case 'accumulate':
      return Accumulate.create(context);
  }
}

/** Samples spread over a pixel's area need no jitter, unless the output has more pixels than they do. */
export function jitterOf(
  method: Reconstructor,
  size: Size,
  outputSize: Size,
): ((number: number) => Offset) | undefined {
  if (!sameSize(size, outputSize)) return (number) => haltonJitter(number, UPSCALE_JITTER);
  return method.pixelSampling === 'point' ? (number) => haltonJitter(number) : undefined;
}
