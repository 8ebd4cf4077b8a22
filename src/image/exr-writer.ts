import { joinBytes } from './byte-source.ts';
import { assembleExr, newAttributes, packRows, textValue } from './exr/assemble.ts';
import { UNCOMPRESSED } from './exr/compression.ts';
import type { ExrChannel } from './exr/header.ts';
import { storeChannels } from './exr/rows.ts';
import type { FloatImage } from './image.ts';

const CHANNELS = ['A', 'B', 'G', 'R'].map((name): ExrChannel => ({ name, type: 'float' }));

/** 32-bit float RGBA, every value kept. Not compressed, as deflating a frame takes longer than rendering it. */
export function encodeExr(image: FloatImage): Uint8Array {
  return joinBytes(exrPieces(image));
}

/** The same file in pieces, which saves a copy, and with `texts` among its attributes. */
export function exrPieces({ width, height, data }: FloatImage, texts: Record<string, string> = {}): Uint8Array[] {
  const rows = { channels: CHANNELS, width, height, bytes: new Uint8Array(data.byteLength) };
  storeChannels(rows, ['R', 'G', 'B', 'A'], data, 4);
  const attributes = new Map(newAttributes(CHANNELS, { x: 0, y: 0, width, height }));
  for (const [name, text] of Object.entries(texts)) attributes.set(name, textValue(text));
  const chunks = [packRows(rows, { index: undefined, compression: UNCOMPRESSED, y: 0 })];
  return assembleExr([{ attributes, channels: CHANNELS, chunks }], false);
}
