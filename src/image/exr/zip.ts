// The byte-wise compressions. RLE and ZIP put even bytes before odd ones, and code each one's change from the last.
import { viewOf } from '../byte-source.ts';
import { blockBytes, type ExrBlock, sampleBytes } from './rows.ts';

/** Opens a zlib stream, and never gives more than `maxBytes`. Node has a faster one than browsers. */
export type Inflate = (packed: Uint8Array, maxBytes: number) => Uint8Array;

export function differences(bytes: Uint8Array): Uint8Array {
  const { length } = bytes;
  const coded = new Uint8Array(length);
  let last = 128;
  for (let parity = 0, to = 0; parity < 2; parity++) {
    for (let from = parity; from < length; from += 2) {
      const byte = bytes[from];
      coded[to++] = byte - last + 128;
      last = byte;
    }
  }
  return coded;
}

export function sumDifferences(coded: Uint8Array): Uint8Array {
  const { length } = coded;
  const bytes = new Uint8Array(length);
  let last = 128;
  for (let parity = 0, from = 0; parity < 2; parity++) {
    for (let to = parity; to < length; to += 2) {
      last = (last + (coded[from++] - 128)) | 0;
      bytes[to] = last;
    }
  }
  return bytes;
}

/** A negative count is followed by that many bytes; any other by one byte that stands for count + 1. */
export function expandRuns(packed: Uint8Array, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  let [from, to] = [0, 0];
  while (from < packed.length && to < length) {
    const count = (packed[from++] << 24) >> 24;
    if (count < 0) {
      for (const end = to - count; to < end;) bytes[to++] = packed[from++];
    } else {
      bytes.fill(packed[from++], to, to + count + 1);
      to += count + 1;
    }
  }
  if (from !== packed.length || to !== length) throw new Error('The runs do not fill the block.');
  return bytes;
}

/** PXR24 drops a float's last byte, and stores each run of changes between samples as planes of bytes, high first. */
export function unpackPxr24(packed: Uint8Array, block: ExrBlock, inflate: Inflate): Uint8Array {
  const { channels, width, height } = block;
  const bytes = new Uint8Array(blockBytes(block));
  const view = viewOf(bytes);
  const planes = inflate(packed, bytes.length);
  let [from, to] = [0, 0];
  for (let y = 0; y < height; y++) {
    for (const channel of channels) {
      const size = sampleBytes(channel);
      const kept = channel.type === 'float' ? 3 : size;
      for (let x = 0, sample = 0; x < width; x++, to += size) {
        let change = 0;
        for (let plane = 0; plane < kept; plane++) change = (change << 8) | planes[from + plane * width + x];
        sample = (sample + (change << (8 * (size - kept)))) | 0;
        if (size === 2) view.setUint16(to, sample, true);
        else view.setInt32(to, sample, true);
      }
      from += kept * width;
    }
  }
  if (from !== planes.length) throw new Error('The planes do not fill the block.');
  return bytes;
}
