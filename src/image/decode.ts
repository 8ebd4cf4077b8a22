import { SteadylightError } from '../error.ts';
import { decodeExr } from './exr-reader.ts';
import { decodeHdr } from './hdr.ts';
import type { FloatImage } from './image.ts';
import { decodePfm } from './pfm.ts';

/** Reads a Radiance .hdr, OpenEXR or PFM file, told apart by content. `name` is only for messages. */
export async function decodeImage(bytes: Uint8Array, name: string): Promise<FloatImage> {
  const magic = String.fromCharCode(...bytes.subarray(0, 4));
  if (magic === 'v/1\x01') return decodeExr(bytes, name);
  if (magic.startsWith('#?')) return decodeHdr(bytes, name);
  if (/^P[Ff]\s/.test(magic)) return decodePfm(bytes, name);
  throw new SteadylightError('bad-image', `${name} is not a Radiance .hdr, OpenEXR or PFM image. Convert it to one.`);
}
