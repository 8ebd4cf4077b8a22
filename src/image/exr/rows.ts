import { encodeHalf, MAX_HALF } from '../../half.ts';
import { viewOf } from '../byte-source.ts';
import type { Size } from '../image.ts';
import type { ExrChannel } from './header.ts';

export interface ExrBlock extends Size {
  readonly channels: readonly ExrChannel[];
}

/** Pixels as an uncompressed file lays them out: in each row, one channel after another. */
export interface ExrRows extends ExrBlock {
  readonly bytes: Uint8Array;
}

export function sampleBytes({ type }: ExrChannel): number {
  return type === 'half' ? 2 : 4;
}

export function pixelBytes(channels: readonly ExrChannel[]): number {
  return channels.reduce((sum, channel) => sum + sampleBytes(channel), 0);
}

export function blockBytes({ channels, width, height }: ExrBlock): number {
  return pixelBytes(channels) * width * height;
}

/** Lays out as rows what several compressions keep as one plane a channel. */
export function rowsFromPlanes({ channels, width, height }: ExrBlock, planes: readonly Uint8Array[]): Uint8Array {
  const rowBytes = width * pixelBytes(channels);
  const bytes = new Uint8Array(rowBytes * height);
  let start = 0;
  for (const [i, channel] of channels.entries()) {
    const length = width * sampleBytes(channel);
    if (planes[i].length !== length * height) throw new Error('A channel is cut short.');
    for (let y = 0; y < height; y++) bytes.set(planes[i].subarray(y * length, (y + 1) * length), start + y * rowBytes);
    start += length;
  }
  return bytes;
}

/** Copies the named channels into `target`, which has `stride` values a pixel. An undefined name skips a value. */
export function loadChannels(
  rows: ExrRows,
  names: readonly (string | undefined)[],
  target: Float32Array,
  stride: number,
): void {
  const view = viewOf(rows.bytes);
  forEachRun(rows, names, stride, (type, at, first) => {
    const end = first + stride * rows.width;
    if (type === 'float') {
      for (let i = first, from = at; i < end; i += stride, from += 4) target[i] = view.getFloat32(from, true);
    } else if (type === 'half') {
      for (let i = first, from = at; i < end; i += stride, from += 2) target[i] = view.getFloat16(from, true);
    } else {
      for (let i = first, from = at; i < end; i += stride, from += 4) target[i] = view.getUint32(from, true);
    }
  });
}

/** The reverse of `loadChannels`. A value too large for a half channel is stored as its largest, not as infinity. */
export function storeChannels(
  rows: ExrRows,
  names: readonly (string | undefined)[],
  source: Float32Array,
  stride: number,
): void {
  const view = viewOf(rows.bytes);
  forEachRun(rows, names, stride, (type, at, first) => {
    const end = first + stride * rows.width;
    if (type === 'float') {
      for (let i = first, to = at; i < end; i += stride, to += 4) view.setFloat32(to, source[i], true);
    } else if (type === 'half') {
      for (let i = first, to = at; i < end; i += stride, to += 2) {
        view.setUint16(to, encodeHalf(Math.min(source[i], MAX_HALF)), true);
      }
    } else {
      for (let i = first, to = at; i < end; i += stride, to += 4) view.setUint32(to, Math.round(source[i]), true);
    }
  });
}

/** Row by row, so that the interleaved side stays in the cache. */
function forEachRun(
  { channels, width, height }: ExrBlock,
  names: readonly (string | undefined)[],
  stride: number,
  visit: (type: ExrChannel['type'], byteOffset: number, firstValue: number) => void,
): void {
  const rowBytes = width * pixelBytes(channels);
  const runs = names.flatMap((name, component) => {
    const index = channels.findIndex((channel) => channel.name === name);
    if (index < 0) return [];
    return [{ type: channels[index].type, start: width * pixelBytes(channels.slice(0, index)), component }];
  });
  for (let y = 0; y < height; y++) {
    for (const { type, start, component } of runs) visit(type, start + y * rowBytes, y * width * stride + component);
  }
}
