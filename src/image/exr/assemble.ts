import { bytesOf, joinBytes, viewOf } from '../byte-source.ts';
import { bandsOf } from './chunks.ts';
import { COMPRESSIONS, UNCOMPRESSED } from './compression.ts';
import {
  CHANNEL_TYPES,
  EXR_MAGIC,
  type ExrAttribute,
  type ExrAttributes,
  type ExrChannel,
  type ExrPart,
  type ExrWindow,
  textAttribute,
  VersionFlag,
} from './header.ts';
import { type ExrRows, pixelBytes } from './rows.ts';

/** Whole chunks one after another, as they go into a file. */
export interface Chunks {
  readonly bytes: Uint8Array;
  readonly lengths: readonly number[];
}

export interface WrittenPart extends Pick<ExrPart, 'attributes' | 'channels'> {
  /** In the order of the part's table. */
  readonly chunks: readonly Chunks[];
}

/** Longer names need a flag, for the sake of old readers. */
const MAX_SHORT_NAME_BYTES = 31;

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);
const ints = (...values: number[]): Uint8Array => bytesOf(Int32Array.from(values));
const floats = (...values: number[]): Uint8Array => bytesOf(Float32Array.from(values));
const END = new Uint8Array(1);

export function textValue(text: string): ExrAttribute {
  return { type: 'string', value: utf8(text) };
}

/** All that a new uncompressed image must have. The format wants `channels` in the order of their names. */
export function newAttributes(channels: readonly ExrChannel[], { x, y, width, height }: ExrWindow): ExrAttributes {
  const list = channels.flatMap(({ name, type }) => [utf8(name), END, ints(CHANNEL_TYPES.indexOf(type), 0, 1, 1)]);
  const window = { type: 'box2i', value: ints(x, y, x + width - 1, y + height - 1) };
  return new Map([
    ['channels', { type: 'chlist', value: joinBytes([...list, END]) }],
    ['compression', { type: 'compression', value: Uint8Array.of(UNCOMPRESSED) }],
    ['dataWindow', window],
    ['displayWindow', window],
    ['lineOrder', { type: 'lineOrder', value: Uint8Array.of(0) }],
    ['pixelAspectRatio', { type: 'float', value: floats(1) }],
    ['screenWindowCenter', { type: 'v2f', value: floats(0, 0) }],
    ['screenWindowWidth', { type: 'float', value: floats(1) }],
  ]);
}

/** A part's attributes, for its pixels stored anew as rows from the top down. */
export function repackedAttributes({ attributes, dataWindow }: ExrPart, compression: number): ExrAttributes {
  const changed = new Map(attributes)
    .set('compression', { type: 'compression', value: Uint8Array.of(compression) })
    .set('lineOrder', { type: 'lineOrder', value: Uint8Array.of(0) });
  changed.delete('tiles');
  if (changed.has('type')) changed.set('type', textValue('scanlineimage'));
  const chunkCount = Math.ceil(dataWindow.height / COMPRESSIONS[compression].rows);
  if (changed.has('chunkCount')) changed.set('chunkCount', { type: 'int', value: ints(chunkCount) });
  return changed;
}

/** Where `rows` belong: their part's `index`, and the y of the first, which must begin a chunk. */
export interface RowsPlace extends Pick<ExrPart, 'index' | 'compression'> {
  readonly y: number;
}

/** Makes chunks that are uncompressed, or as `compress` gives them where that is shorter. */
export function packRows(
  rows: ExrRows,
  place: RowsPlace,
  compress?: (plain: Uint8Array, rowBytes: number) => Uint8Array,
): Chunks {
  const rowBytes = rows.width * pixelBytes(rows.channels);
  const numbers = place.index === undefined ? [] : [place.index];
  const chunks = bandsOf(rows.height, COMPRESSIONS[place.compression].rows).map(({ top, height }) => {
    const plain = rows.bytes.subarray(top * rowBytes, (top + height) * rowBytes);
    const packed = compress && place.compression !== UNCOMPRESSED ? compress(plain, rowBytes) : plain;
    const payload = packed.length < plain.length ? packed : plain;
    return [ints(...numbers, place.y + top, payload.length), payload];
  });
  return { bytes: joinBytes(chunks.flat()), lengths: chunks.map(([head, payload]) => head.length + payload.length) };
}

/** The pieces of a file, in order. A single part must be of rows, not tiles. */
export function assembleExr(parts: readonly WrittenPart[], multipart: boolean): Uint8Array[] {
  const names = parts.flatMap(({ attributes, channels }) => [
    ...[...attributes].flatMap(([name, { type }]) => [name, type]),
    ...channels.map(({ name }) => name),
  ]);
  const hasLongNames = names.some((name) => utf8(name).length > MAX_SHORT_NAME_BYTES);
  const isDeep = parts.some(({ attributes }) => textAttribute(attributes, 'type')?.startsWith('deep'));
  const flags =
    (multipart ? VersionFlag.multipart : 0) |
    (hasLongNames ? VersionFlag.longNames : 0) |
    (isDeep ? VersionFlag.deep : 0);
  const headers = parts.flatMap(({ attributes }) => [
    ...[...attributes].flatMap(([name, { type, value }]) => [utf8(`${name}\0${type}\0`), ints(value.length), value]),
    END,
  ]);
  const head = joinBytes([ints(EXR_MAGIC, 2 | flags), ...headers, ...(multipart ? [END] : [])]);

  const chunks = parts.flatMap((part) => part.chunks);
  const lengths = chunks.flatMap((run) => run.lengths);
  const table = new Uint8Array(8 * lengths.length);
  let offset = head.length + table.length;
  for (const [i, length] of lengths.entries()) {
    viewOf(table).setBigUint64(8 * i, BigInt(offset), true);
    offset += length;
  }
  return [head, table, ...chunks.map(({ bytes }) => bytes)];
}
