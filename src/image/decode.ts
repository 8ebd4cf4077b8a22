import { SteadylightError } from '../error.ts';
import { type ByteSource, memorySource } from './byte-source.ts';
import { isExr } from './exr/header.ts';
import type { Inflate } from './exr/zip.ts';
import { decodeExr } from './exr-reader.ts';
import { decodeHdr } from './hdr.ts';
import type { FloatImage } from './image.ts';
import { decodePfm } from './pfm.ts';

/** Reads a Radiance .hdr, OpenEXR or PFM file, told apart by content. `name` is only for messages. */
export async function decodeImage(bytes: Uint8Array, name: string): Promise<FloatImage> {
  const { unzlibSync } = await import('fflate');
  const inflate: Inflate = (packed, maxBytes) => unzlibSync(packed, { out: new Uint8Array(maxBytes) });
  return decodeSource(memorySource(bytes, name), inflate);
}

export function decodeSource(source: ByteSource, inflate: Inflate): FloatImage {
  const { name, size } = source;
  const start = source.read(0, Math.min(size, 4));
  if (isExr(start)) return decodeExr(source, inflate);
  const magic = String.fromCharCode(...start);
  if (magic.startsWith('#?')) return decodeHdr(source.read(0, size), name);
  if (/^P[Ff]\s/.test(magic)) return decodePfm(source.read(0, size), name);
  throw new SteadylightError('bad-image', `${name} is not a Radiance .hdr, OpenEXR or PFM image. Convert it to one.`);
}
