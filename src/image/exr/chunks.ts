import { SteadylightError } from '../../error.ts';
import { type ByteSource, checkRangeInFile, readChecked, viewOf } from '../byte-source.ts';
import type { Size } from '../image.ts';
import { checkImageSize, damagedImage } from '../limits.ts';
import { COMPRESSIONS } from './compression.ts';
import type { ExrPart } from './header.ts';
import { blockBytes, type ExrBlock, type ExrRows, pixelBytes } from './rows.ts';
import type { Inflate } from './zip.ts';

/** A run of rows, counted from the top of the data window. */
export interface Band {
  readonly top: number;
  readonly height: number;
}

/** Where a chunk lies in its file: its part number, coordinates and sizes from `start`, then its pixels. */
export interface ChunkPlace {
  readonly start: number;
  readonly payload: number;
  readonly end: number;
}

const GIB = 2 ** 30;
/** An 8K frame with 64 float channels. */
const MAX_PART_BYTES = 8 * GIB;
/** What has to be decompressed at once. */
const MAX_CHUNK_ROW_BYTES = GIB / 2;

/** Refuses from its header a part that cannot be read, before anything is allocated for it. */
export function checkReadable(source: ByteSource, part: ExrPart): void {
  const { name } = source;
  const { channels, dataWindow, tile } = part;
  checkImageSize(dataWindow, name);
  if (part.deep) throw unsupported(name, 'deep pixels');
  if (!COMPRESSIONS[part.compression]) throw unsupported(name, 'a newer compression (JPEG 2000 or Zstandard)');
  if (channels.some((channel) => channel.subsampled)) throw unsupported(name, 'subsampled channels');
  if (tile && !(tile.width > 0 && tile.height > 0)) throw damagedImage(name, 'its tiles are empty');
  const chunk = chunkSize(part);
  const rowBytes = dataWindow.width * pixelBytes(channels);
  checkBytes(name, rowBytes * dataWindow.height, MAX_PART_BYTES, 'in one part');
  checkBytes(name, rowBytes * chunk.height, MAX_CHUNK_ROW_BYTES, 'in one row of blocks');
  const chunkCount = Math.ceil(dataWindow.width / chunk.width) * Math.ceil(dataWindow.height / chunk.height);
  checkRangeInFile(source, part.tableStart, 8 * chunkCount);
}

export function chunkSize({ tile, compression, dataWindow }: ExrPart): Size {
  const { width, height } = tile ?? { width: dataWindow.width, height: COMPRESSIONS[compression].rows };
  return { width: Math.min(width, dataWindow.width), height: Math.min(height, dataWindow.height) };
}

/** Cuts `height` rows into bands of `rows` each, but for the last. */
export function bandsOf(height: number, rows: number): Band[] {
  return Array.from({ length: Math.ceil(height / rows) }, (_, i) => ({
    top: i * rows,
    height: Math.min(rows, height - i * rows),
  }));
}

/** Decompresses a band of a part that passed `checkReadable`. Of a mip map, it reads the largest level. */
export function readRows(source: ByteSource, part: ExrPart, { top, height }: Band, inflate: Inflate): ExrRows {
  const { channels, dataWindow } = part;
  const { width } = dataWindow;
  const chunk = chunkSize(part);
  const columns = Math.ceil(width / chunk.width);
  let rows: ExrRows | undefined;
  for (let row = Math.floor(top / chunk.height); row * chunk.height < top + height; row++) {
    for (let column = 0; column < columns; column++) {
      const [x, y] = [column * chunk.width, row * chunk.height];
      const size = { width: Math.min(chunk.width, width - x), height: Math.min(chunk.height, dataWindow.height - y) };
      const coordinates = part.tile ? [column, row, 0, 0] : [dataWindow.y + y];
      const block = { channels, ...size };
      const bytes = unpack(source, part, findChunk(source, part, row * columns + column, coordinates), block, inflate);
      if (columns === 1 && y === top && size.height === height) return { ...block, bytes };
      rows ??= { channels, width, height, bytes: new Uint8Array(blockBytes({ channels, width, height })) };
      paste({ ...block, bytes }, rows, x, y - top);
    }
  }
  return rows as ExrRows;
}

/** The chunk at `index` in the part's table, which has to say that it is at `coordinates`. */
export function findChunk(source: ByteSource, part: ExrPart, index: number, coordinates: number[] = []): ChunkPlace {
  const start = Number(viewOf(readChecked(source, part.tableStart + 8 * index, 8)).getBigUint64(0, true));
  // A writer fills the table last, so a render that was killed leaves zeros.
  if (start <= part.tableStart) throw damagedImage(source.name, 'it was never finished');
  const numbers = part.index === undefined ? [] : [part.index];
  const sizesAt = 4 * (numbers.length + (part.tile ? 4 : 1));
  const fields = viewOf(readChecked(source, start, sizesAt + (part.deep ? 24 : 4)));
  if ([...numbers, ...coordinates].some((expected, i) => fields.getInt32(4 * i, true) !== expected)) {
    throw damagedImage(source.name, `block ${index} is not where its table says`);
  }
  const length = part.deep
    ? Number(fields.getBigUint64(sizesAt, true) + fields.getBigUint64(sizesAt + 8, true))
    : fields.getInt32(sizesAt, true);
  const payload = start + fields.byteLength;
  checkRangeInFile(source, payload, length);
  return { start, payload, end: payload + length };
}

function unpack(source: ByteSource, part: ExrPart, place: ChunkPlace, block: ExrBlock, inflate: Inflate): Uint8Array {
  const packed = source.read(place.payload, place.end - place.payload);
  const length = blockBytes(block);
  // A block that compression would not shrink is stored as it is.
  if (packed.length === length) return packed;
  try {
    const bytes = COMPRESSIONS[part.compression].unpack(packed, block, inflate);
    if (bytes.length !== length) throw new Error(`It has ${bytes.length} bytes in place of ${length}.`);
    return bytes;
  } catch (cause) {
    throw damagedImage(source.name, `the pixels at byte ${place.start} cannot be decompressed`, cause);
  }
}

/** Copies the rows of `block` that fall in `target`. */
function paste(block: ExrRows, target: ExrRows, left: number, top: number): void {
  const bytesPerPixel = pixelBytes(block.channels);
  // In a whole row the channels follow each other on both sides.
  const runs = block.width === target.width ? [bytesPerPixel] : block.channels.map((channel) => pixelBytes([channel]));
  for (let y = Math.max(0, -top); y < Math.min(block.height, target.height - top); y++) {
    let [from, to] = [y * block.width * bytesPerPixel, (top + y) * target.width * bytesPerPixel];
    for (const size of runs) {
      target.bytes.set(block.bytes.subarray(from, from + size * block.width), to + size * left);
      from += size * block.width;
      to += size * target.width;
    }
  }
}

function checkBytes(name: string, bytes: number, limit: number, where: string): void {
  if (bytes <= limit) return;
  const found = `${name} holds ${(bytes / GIB).toFixed(2)} GiB of pixels ${where}. The limit is ${limit / GIB} GiB`;
  throw new SteadylightError('limit', `${found}. Save it with fewer channels, or in several parts.`);
}

function unsupported(name: string, what: string): SteadylightError {
  const remedy = 'Save it as half or float RGB(A) with ZIP or PIZ compression.';
  return new SteadylightError('unsupported', `${name} uses ${what}, which Steadylight cannot read. ${remedy}`);
}
