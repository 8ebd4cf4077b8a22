import { SteadylightError } from '../../error.ts';
import { type ByteSource, bytesOf, checkRangeInFile, readChecked, viewOf } from '../byte-source.ts';
import type { Size } from '../image.ts';
import { damagedImage } from '../limits.ts';

export interface ExrWindow extends Size {
  readonly x: number;
  readonly y: number;
}

export interface ExrChannel {
  readonly name: string;
  readonly type: (typeof CHANNEL_TYPES)[number];
  /** A hint that changes how the lossy compressions quantise. */
  readonly perceptuallyLinear?: boolean;
  readonly subsampled?: boolean;
}

export interface ExrAttribute {
  readonly type: string;
  readonly value: Uint8Array;
}

export type ExrAttributes = ReadonlyMap<string, ExrAttribute>;

/** One image of a file. It is plain data, so it can be sent to a worker. */
export interface ExrPart {
  /** Undefined in a single-part file, whose chunks carry no part number. */
  readonly index: number | undefined;
  readonly attributes: ExrAttributes;
  readonly channels: readonly ExrChannel[];
  /** The format's own code: 0 for none. */
  readonly compression: number;
  readonly tile: Size | undefined;
  readonly deep: boolean;
  /** The pixels that are stored. */
  readonly dataWindow: ExrWindow;
  /** The picture's frame, which they may underfill or overflow. */
  readonly displayWindow: ExrWindow;
  /** Where in the file the offsets of its chunks are. */
  readonly tableStart: number;
}

export const EXR_MAGIC = 20_000_630;
export const CHANNEL_TYPES = ['uint', 'half', 'float'] as const;
export const VersionFlag = { tiled: 0x200, longNames: 0x400, deep: 0x800, multipart: 0x1000 } as const;

const MAX_NAME_BYTES = 255;
const MAX_ATTRIBUTES = 65_536;
const MAX_CHANNELS = 4096;
const utf8 = new TextDecoder();

export function isExr(source: ByteSource): boolean {
  return source.size >= 4 && viewOf(source.read(0, 4)).getInt32(0, true) === EXR_MAGIC;
}

/** Reads the headers of a file that passed `isExr`, and no pixels. */
export function readExrParts(source: ByteSource): ExrPart[] {
  const flags = viewOf(readChecked(source, 4, 4)).getUint32(0, true);
  const multipart = (flags & VersionFlag.multipart) !== 0;
  const { headers, end } = readHeaders(source, multipart);
  let nextTable = end;
  return headers.map((attributes, index) => {
    const tableStart = nextTable;
    if (multipart) {
      const tableBytes = 8 * required(attributes, 'chunkCount', 4, source.name).getInt32(0, true);
      checkRangeInFile(source, tableStart, tableBytes);
      nextTable += tableBytes;
    }
    const type = textAttribute(attributes, 'type') ?? '';
    const tiled = type.includes('tile') || (!multipart && (flags & VersionFlag.tiled) !== 0);
    const tiles = tiled ? required(attributes, 'tiles', 9, source.name) : undefined;
    return {
      index: multipart ? index : undefined,
      attributes,
      channels: readChannels(required(attributes, 'channels', 1, source.name), source.name),
      compression: required(attributes, 'compression', 1, source.name).getUint8(0),
      tile: tiles && { width: tiles.getUint32(0, true), height: tiles.getUint32(4, true) },
      deep: type.startsWith('deep'),
      dataWindow: readWindow(required(attributes, 'dataWindow', 16, source.name)),
      displayWindow: readWindow(required(attributes, 'displayWindow', 16, source.name)),
      tableStart,
    };
  });
}

export function textAttribute(attributes: ExrAttributes, name: string): string | undefined {
  const attribute = attributes.get(name);
  return attribute?.type === 'string' ? utf8.decode(attribute.value) : undefined;
}

function readHeaders(source: ByteSource, multipart: boolean): { headers: ExrAttributes[]; end: number } {
  let offset = 8;
  const name = (): string => {
    const bytes = source.read(offset, Math.min(MAX_NAME_BYTES + 1, source.size - offset));
    const length = bytes.indexOf(0);
    if (length < 0) throw damagedImage(source.name, 'its header is cut short');
    offset += length + 1;
    return utf8.decode(bytes.subarray(0, length));
  };
  const headers: ExrAttributes[] = [];
  let count = 0;
  do {
    const attributes = new Map<string, ExrAttribute>();
    for (let key = name(); key; key = name()) {
      if (++count > MAX_ATTRIBUTES) throw tooMany(source.name, MAX_ATTRIBUTES, 'header attributes');
      const type = name();
      const length = viewOf(readChecked(source, offset, 4)).getInt32(0, true);
      attributes.set(key, { type, value: readChecked(source, offset + 4, length) });
      offset += 4 + length;
    }
    if (attributes.size === 0 && headers.length > 0) break;
    headers.push(attributes);
  } while (multipart);
  return { headers, end: offset };
}

function required(attributes: ExrAttributes, key: string, minBytes: number, name: string): DataView {
  const value = attributes.get(key)?.value;
  if (!value || value.length < minBytes) throw damagedImage(name, `its header lacks "${key}"`);
  return viewOf(value);
}

function readWindow(box: DataView): ExrWindow {
  const [x, y, lastX, lastY] = [0, 4, 8, 12].map((offset) => box.getInt32(offset, true));
  return { x, y, width: lastX - x + 1, height: lastY - y + 1 };
}

function readChannels(list: DataView, name: string): ExrChannel[] {
  const bytes = bytesOf(list);
  const channels: ExrChannel[] = [];
  for (let start = 0; start === 0 || bytes[start] !== 0;) {
    const fields = bytes.indexOf(0, start) + 1;
    const type = fields > 0 && fields + 16 < bytes.length ? CHANNEL_TYPES[list.getInt32(fields, true)] : undefined;
    if (!type) throw damagedImage(name, 'its list of channels is broken');
    if (channels.length === MAX_CHANNELS) throw tooMany(name, MAX_CHANNELS, 'channels in one part');
    channels.push({
      name: utf8.decode(bytes.subarray(start, fields - 1)),
      type,
      perceptuallyLinear: bytes[fields + 4] !== 0,
      subsampled: list.getInt32(fields + 8, true) !== 1 || list.getInt32(fields + 12, true) !== 1,
    });
    start = fields + 16;
  }
  return channels;
}

function tooMany(name: string, limit: number, what: string): SteadylightError {
  return new SteadylightError('limit', `${name} has more than ${limit} ${what}, the limit. Save it with fewer.`);
}
