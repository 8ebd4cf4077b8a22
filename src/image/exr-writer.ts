import type { FloatImage } from './image.ts';

const MAGIC = 20_000_630;
const VERSION = 2;
const FLOAT_CHANNEL = 2;
/** The format stores channels in the order of their names. */
const CHANNELS = ['A', 'B', 'G', 'R'];

const text = (value: string): number[] => [...new TextEncoder().encode(value), 0];
const ints = (...values: number[]): number[] => [...new Uint8Array(Int32Array.from(values).buffer)];
const floats = (...values: number[]): number[] => [...new Uint8Array(Float32Array.from(values).buffer)];

/** 32-bit float RGBA, every value kept. Not compressed, as deflating a frame takes longer than rendering it. */
export function encodeExr({ width, height, data }: FloatImage): Uint8Array {
  const header = headerOf(width, height);
  const rowBytes = 16 * width;
  const firstChunk = header.length + 8 * height;
  const bytes = new Uint8Array(firstChunk + height * (8 + rowBytes));
  bytes.set(header);
  const view = new DataView(bytes.buffer);
  for (let y = 0, to = firstChunk; y < height; y++) {
    view.setBigUint64(header.length + 8 * y, BigInt(to), true);
    view.setInt32(to, y, true);
    view.setInt32(to + 4, rowBytes, true);
    to += 8;
    for (let channel = 3; channel >= 0; channel--) {
      for (let x = 0; x < width; x++, to += 4) view.setFloat32(to, data[4 * (y * width + x) + channel], true);
    }
  }
  return bytes;
}

function headerOf(width: number, height: number): number[] {
  const window = ints(0, 0, width - 1, height - 1);
  const attributes: [name: string, type: string, value: number[]][] = [
    ['channels', 'chlist', [...CHANNELS.flatMap((name) => [...text(name), ...ints(FLOAT_CHANNEL, 0, 1, 1)]), 0]],
    ['compression', 'compression', [0]],
    ['dataWindow', 'box2i', window],
    ['displayWindow', 'box2i', window],
    ['lineOrder', 'lineOrder', [0]],
    ['pixelAspectRatio', 'float', floats(1)],
    ['screenWindowCenter', 'v2f', floats(0, 0)],
    ['screenWindowWidth', 'float', floats(1)],
  ];
  const fields = attributes.flatMap(([name, type, value]) => [text(name), text(type), ints(value.length), value]);
  return [...ints(MAGIC, VERSION), ...fields.flat(), 0];
}
