import type { Offset, StageContext } from '../frame/frame.ts';
import type { Model } from '../model/model.ts';
import { Accumulate } from '../reconstruct/accumulate/accumulate.ts';
import { Neural } from '../reconstruct/neural/neural.ts';
import type { Reconstructor } from '../reconstruct/reconstructor.ts';
import { Svgf } from '../reconstruct/svgf/svgf.ts';
import { haltonJitter, UPSCALE_JITTER } from '../reconstruct/taa/jitter.ts';
import { Taa } from '../reconstruct/taa/taa.ts';
import { Upscaler } from '../reconstruct/upscale/upscaler.ts';
import { type RenderSettings, tierOf, upscales } from './settings.ts';

/** How a frame is reconstructed, by whether it is traced at the output's size or smaller. */
export type MethodBySize = Readonly<Record<'full' | 'scaled', Reconstructor>>;

/** The reconstructor that the settings name, with the upscaler behind it if they ask for one. */
export async function createMethod(context: StageContext, settings: RenderSettings): Promise<MethodBySize> {
  const { method, debug, colorCorrection } = settings;
  if (!upscales(settings)) {
    const only = await createReconstructor(context, settings);
    return { full: only, scaled: only };
  }
  const [upscaler, inner] = await Promise.all([
    Upscaler.create(context, { debug: debug && (method === 'taa' || method === 'accumulate'), colorCorrection }),
    // The upscaler is itself a TAA.
    method === 'taa' ? undefined : createReconstructor(context, settings),
  ]);
  const full = upscaled(upscaler, inner);
  // A mean at the traced size would average away the jitter that the upscaler draws its detail from.
  return { full, scaled: method === 'accumulate' ? upscaled(upscaler) : full };
}

/** Without `inner`, the samples themselves are upscaled. */
function upscaled(upscaler: Upscaler, inner?: Reconstructor): Reconstructor {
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
      return Accumulate.create(context, { debug });
  }
}

/** Samples spread over a pixel's area need no jitter, unless the output has more pixels than they do. */
export function jitterOf(method: Reconstructor, isScaled: boolean): ((number: number) => Offset) | undefined {
  if (isScaled) return (number) => haltonJitter(number, UPSCALE_JITTER);
  return method.pixelSampling === 'point' ? (number) => haltonJitter(number) : undefined;
}
