import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { messageOf, SteadylightError } from '../error.ts';
import { decodeSource } from '../image/decode.ts';
import { exrPieces } from '../image/exr-writer.ts';
import type { ByteImage, FloatImage } from '../image/image.ts';
import { checkImageSize, damagedImage } from '../image/limits.ts';
import { encodePfm } from '../image/pfm.ts';
import { writeFileAtomically } from './atomic-file.ts';
import { fileError } from './file-error.ts';
import { inflateNatively, withFileSource } from './file-source.ts';
import { pfmScale, STAMP_NAME, stampedPng } from './stamp.ts';

export type OutputFormat = 'png' | 'exr' | 'pfm';

export function isPngPath(path: string): boolean {
  return extname(path).toLowerCase() === '.png';
}

export function outputFormatOf(path: string): OutputFormat {
  const format = extname(path).slice(1).toLowerCase();
  if (format === 'png' || format === 'exr' || format === 'pfm') return format;
  throw new SteadylightError('bad-option', `Cannot tell an image format from "${path}". End it in .png, .exr or .pfm.`);
}

/** Linear radiance from a Radiance .hdr, OpenEXR or PFM file. */
export async function readImageFile(path: string): Promise<FloatImage> {
  return withFileSource(path, (source) => decodeSource(source, inflateNatively));
}

export async function readPngFile(path: string): Promise<ByteImage> {
  const [{ default: sharp }, bytes] = await Promise.all([import('sharp'), readBytes(path)]);
  try {
    const png = sharp(bytes, { limitInputPixels: false });
    checkImageSize(await png.metadata(), path);
    const { data, info } = await png.toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, data };
  } catch (error) {
    throw error instanceof SteadylightError ? error : damagedImage(path, messageOf(error).split('\n')[0], error);
  }
}

/** Writes a ByteImage as .png, or a FloatImage as .exr or .pfm. A failure leaves no partial file. */
export async function writeImageFile(path: string, image: FloatImage | ByteImage): Promise<void> {
  await writeFileAtomically(path, await encodeImage({ path, moved: image }));
}

export interface ImageToEncode {
  readonly path: string;
  readonly moved: FloatImage | ByteImage;
  /** From `stampOf`. */
  readonly stamp?: string;
}

/** The pieces of the file, in the format that its path names. */
export async function encodeImage({ path, moved: image, stamp }: ImageToEncode): Promise<Uint8Array[]> {
  const { width, height, data } = image;
  const format = outputFormatOf(path);
  if (data.length !== 4 * width * height) {
    const found = `The ${width}x${height} image for ${path} has ${data.length} values`;
    throw new SteadylightError('bad-image', `${found}. Give four a pixel: R, G, B and A.`);
  }
  if (data instanceof Float32Array === (format === 'png')) {
    throw new SteadylightError('bad-image', `Cannot write ${path}: .png takes 8-bit images, .exr and .pfm float ones.`);
  }
  if (data instanceof Float32Array) {
    if (format === 'exr') return exrPieces({ width, height, data }, stamp ? { [STAMP_NAME]: stamp } : {});
    return [encodePfm({ width, height, data }, stamp && pfmScale(stamp))];
  }
  const { default: sharp } = await import('sharp');
  const png = await sharp(data, { raw: { width, height, channels: 4 } })
    .png({ adaptiveFiltering: true })
    .toBuffer();
  return stamp ? stampedPng(png, stamp) : [png];
}

function readBytes(path: string): Promise<Uint8Array> {
  return readFile(path).catch((error: unknown) => {
    throw fileError('read', path, error);
  });
}
