import { constants, deflateSync } from 'node:zlib';
import { joinBytes, viewOf } from '../../image/byte-source.ts';
import { type Chunks, packRows, type RowsPlace } from '../../image/exr/assemble.ts';
import { findChunk } from '../../image/exr/chunks.ts';
import type { ExrPart } from '../../image/exr/header.ts';
import { type ExrRows, loadChannels, storeChannels } from '../../image/exr/rows.ts';
import { differences } from '../../image/exr/zip.ts';
import { damagedImage } from '../../image/limits.ts';
import { type InputFile, sourceOf } from './input-file.ts';

export interface DenoisedBand {
  /** The rows as they were read, and the denoiser's RGBA for them. */
  readonly moved: { readonly rows: ExrRows; readonly denoised: Float32Array };
  readonly channels: readonly string[];
  readonly alpha: string | undefined;
}

/** Colour that is not all due to coverage, such as a glow, is never brightened by more than this. */
const MAX_COVERAGE_GAIN = 4;
/** Deflated size over plain size, up to which a chunk is compressed at all, and with a search for repeats. */
const WORTH_CODING = 0.85;
const WORTH_MATCHING = 0.7;

/**
 * Gives the denoised colour with the file's own alpha. The denoiser filters alpha too, so the colour is premultiplied
 * again by the alpha that is kept; otherwise edges would get fringes when they are composited.
 */
export function bandColors({ moved: { rows, denoised }, channels, alpha }: DenoisedBand): Float32Array {
  if (!alpha) {
    for (let i = 3; i < denoised.length; i += 4) denoised[i] = 1;
    return denoised;
  }
  const original = new Float32Array(denoised.length);
  loadChannels(rows, [...channels, alpha], original, 4);
  for (let i = 0; i < denoised.length; i += 4) {
    const kept = original[i + 3];
    const isEmpty = original[i] === 0 && original[i + 1] === 0 && original[i + 2] === 0 && kept === 0;
    const isCovered = kept > 0 && kept <= 1 && denoised[i + 3] > 0;
    const gain = isCovered ? Math.min(kept / denoised[i + 3], MAX_COVERAGE_GAIN) : isEmpty ? 0 : 1;
    for (let c = i; c < i + 3; c++) denoised[c] *= gain;
    denoised[i + 3] = kept;
  }
  return denoised;
}

export function packBand(band: DenoisedBand & { readonly place: RowsPlace }): Chunks {
  const { rows } = band.moved;
  storeChannels(rows, band.channels, bandColors(band), 4);
  return packRows(rows, band.place, zip);
}

/** Deflate is slowest on noise, where it gains least. So the first row shows how much work a chunk is worth. */
function zip(plain: Uint8Array, rowBytes: number): Uint8Array {
  const deflate = (bytes: Uint8Array, strategy: number): Uint8Array =>
    deflateSync(differences(bytes), { level: 1, strategy, chunkSize: bytes.length + 1024 });
  const share = deflate(plain.subarray(0, rowBytes), constants.Z_DEFAULT_STRATEGY).length / rowBytes;
  if (share > WORTH_CODING) return plain;
  return deflate(plain, share > WORTH_MATCHING ? constants.Z_RLE : constants.Z_DEFAULT_STRATEGY);
}

/** All chunks of a part of a multi-part file as they are, whatever they hold. */
export function copyPart({ file, part }: { readonly file: InputFile; readonly part: ExrPart }): Chunks {
  const source = sourceOf(file);
  const count = viewOf(part.attributes.get('chunkCount')?.value as Uint8Array).getInt32(0, true);
  let total = 0;
  const chunks = Array.from({ length: count }, (_, index) => {
    const { start, end } = findChunk(source, part, index);
    total += end - start;
    if (total > source.size) throw damagedImage(source.name, 'its blocks overlap');
    return source.read(start, end - start);
  });
  return { bytes: joinBytes(chunks), lengths: chunks.map(({ length }) => length) };
}
