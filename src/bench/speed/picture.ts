import type { ByteImage, FloatImage } from '../../image/image.ts';
import { srgbEncoder } from '../../image/srgb.ts';

const MIDDLE_GREY = 0.35;

/** With black for each value that is not finite, so that one bad sample does not hide the rest. */
export function finiteImage(image: FloatImage): FloatImage {
  const data = image.data.slice();
  for (let i = 0; i < data.length; i++) if (!Number.isFinite(data[i])) data[i] = 0;
  return { ...image, data };
}

/** Opaque sRGB, exposed so that `luminance` is a middle grey. */
export function toPicture({ width, height, data }: FloatImage, luminance: number): ByteImage {
  const encode = srgbEncoder();
  const bytes = new Uint8Array(data.length).fill(255);
  for (let i = 0; i < data.length; i++) {
    const exposed = (data[i] * MIDDLE_GREY) / luminance;
    if (i % 4 < 3) bytes[i] = Math.round(255 * encode(exposed / (1 + exposed)));
  }
  return { width, height, data: bytes };
}
