import { SteadylightError } from '../error.ts';
import { type ByteSource, readStart } from './byte-source.ts';
import type { FloatImage } from './image.ts';
import { checkImageSize, damagedImage } from './limits.ts';

const MAX_HEADER_BYTES = 65_536;
const HEADER = /^(.*?)\r?\n\r?\n([-+][XY]) +(\d+) +([-+][XY]) +(\d+) *\r?\n/s;
const SCALE_OF_EXPONENT = Float64Array.from({ length: 256 }, (_, exponent) => (exponent ? 2 ** (exponent - 136) : 0));

/**
 * Reads a Radiance RGBE picture, flat or in either of its run-length codes. Like OpenImageIO and stb_image, it ignores
 * EXPOSURE and PRIMARIES, and adds no half step to mantissas, so a panorama looks here as it does in other renderers.
 */
export function decodeHdr(source: ByteSource): FloatImage {
  const { name, size } = source;
  const header = HEADER.exec(readStart(source, MAX_HEADER_BYTES));
  if (!header) throw damagedImage(name, 'its header gives no size');
  const [text, variables, rowAxis, rows, columnAxis, columns] = header;
  if (/^FORMAT=\s*32-bit_rle_xyze/m.test(variables) || rowAxis[1] !== 'Y' || columnAxis[1] !== 'X') {
    throw new SteadylightError('unsupported', `${name} holds XYZ colours or is stored by columns. Save it as RGBE.`);
  }
  const [width, height] = [Number(columns), Number(rows)];
  checkImageSize({ width, height }, name);
  if (size - text.length < 4 * height) throw damagedImage(name, 'it is cut short');

  const bytes = source.read(text.length, size - text.length);
  const data = new Float32Array(4 * width * height);
  const planes = new Uint8Array(4 * width);
  let offset = 0;
  for (let row = 0; row < height; row++) {
    offset = (startsPlanarRow(bytes, offset, width) ? readPlanarRow : readFlatRow)(bytes, offset, planes);
    if (offset > bytes.length) throw damagedImage(name, `row ${row} is cut short or has a bad run`);
    const rowStart = width * (rowAxis === '-Y' ? row : height - 1 - row);
    for (let x = 0; x < width; x++) {
      const at = 4 * (rowStart + (columnAxis === '+X' ? x : width - 1 - x));
      const scale = SCALE_OF_EXPONENT[planes[3 * width + x]];
      for (let channel = 0; channel < 3; channel++) data[at + channel] = planes[channel * width + x] * scale;
      data[at + 3] = 1;
    }
  }
  return { width, height, data };
}

function startsPlanarRow(bytes: Uint8Array, offset: number, width: number): boolean {
  return width >= 8 && width < 0x8000 && bytes[offset] === 2 && bytes[offset + 1] === 2 && bytes[offset + 2] < 128;
}

/** Each channel run-length coded by itself. Gives the offset after the row, which is past the end for a bad one. */
function readPlanarRow(bytes: Uint8Array, start: number, planes: Uint8Array): number {
  if (4 * (256 * bytes[start + 2] + bytes[start + 3]) !== planes.length) return Infinity;
  let offset = start + 4;
  for (let filled = 0; filled < planes.length;) {
    const code = bytes[offset++];
    const count = code > 128 ? code - 128 : code;
    if (!count || filled + count > planes.length) return Infinity;
    if (code > 128) planes.fill(bytes[offset++], filled, filled + count);
    else for (let i = 0; i < count; i++) planes[filled + i] = bytes[offset++];
    filled += count;
  }
  return offset;
}

/** Whole pixels, where (1, 1, 1, n) repeats the one before; such marks in a row are the digits of a larger count. */
function readFlatRow(bytes: Uint8Array, start: number, planes: Uint8Array): number {
  const width = planes.length / 4;
  let offset = start;
  for (let x = 0, pixel = start, digit = 1; x < width; offset += 4) {
    const repeats = x > 0 && bytes[offset] === 1 && bytes[offset + 1] === 1 && bytes[offset + 2] === 1;
    const end = x + (repeats ? bytes[offset + 3] * digit : 1);
    if (!(end <= width)) return Infinity;
    if (!repeats) pixel = offset;
    digit = repeats ? 256 * digit : 1;
    for (; x < end; x++) for (let c = 0; c < 4; c++) planes[c * width + x] = bytes[pixel + c];
  }
  return offset;
}
