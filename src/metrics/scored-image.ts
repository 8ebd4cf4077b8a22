import { SteadylightError } from '../error.ts';
import type { ByteImage, FloatImage } from '../image/image.ts';
import { linearFromSrgb } from '../image/srgb.ts';

/** Linear radiance, or an sRGB picture that is already tone mapped. `name` is for messages. */
export type NamedImage = (FloatImage | ByteImage) & { readonly name?: string };

/** Linear RGBA over black. Throws at the first colour that is not finite, since one would poison every score. */
export function linearValues({ data, width }: NamedImage, name: string): Float32Array {
  if (!(data instanceof Float32Array)) return linearFromBytes(data);
  for (let i = 0; i < data.length; i += 4) {
    if (Number.isFinite(data[i] + data[i + 1] + data[i + 2])) continue;
    const pixel = `pixel (${(i / 4) % width}, ${Math.floor(i / 4 / width)}) is ${data.subarray(i, i + 3).join(', ')}`;
    throw new SteadylightError('bad-image', `In ${name}, ${pixel}. Scores need finite colours: render it again.`);
  }
  return data;
}

function linearFromBytes(bytes: Uint8Array): Float32Array {
  const table = new Float32Array(256).map((_, code) => linearFromSrgb(code / 255));
  const values = new Float32Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) values[i] = table[bytes[i]] * (bytes[i | 3] / 255);
  return values;
}
