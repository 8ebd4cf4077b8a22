import { decodeHalf, encodeHalf } from '../../half.ts';
import { bytesOf } from '../byte-source.ts';
import { type ExrBlock, rowsFromPlanes } from './rows.ts';

/** A shift this large marks a square of one value, which takes 3 bytes in place of 14. */
const FLAT_SHIFT = 13;

/** B44 and B44A code half channels in squares of 4x4, and leave the others as they are. */
export function unpackB44(packed: Uint8Array, block: ExrBlock): Uint8Array {
  const { width, height } = block;
  const square = new Uint16Array(16);
  let offset = 0;
  const planes = block.channels.map(({ type, perceptuallyLinear }) => {
    if (type !== 'half') {
      offset += 4 * width * height;
      return packed.subarray(offset - 4 * width * height, offset);
    }
    const plane = new Uint16Array(width * height);
    for (let top = 0; top < height; top += 4) {
      for (let left = 0; left < width; left += 4) {
        offset = readSquare(packed, offset, square);
        if (offset > packed.length) throw new Error('The squares do not fill the block.');
        for (let i = 0; i < 16; i++) {
          const [x, y] = [left + (i & 3), top + (i >> 2)];
          // The codes are halves rearranged to sort as integers.
          const bits = square[i] & 0x8000 ? square[i] & 0x7fff : ~square[i] & 0xffff;
          if (x < width && y < height) plane[y * width + x] = perceptuallyLinear ? logarithm(bits) : bits;
        }
      }
    }
    return bytesOf(plane);
  });
  return rowsFromPlanes(block, planes);
}

/** The first code, then fields of 6 bits: a shift, the steps down the first column, and those to each next column. */
function readSquare(packed: Uint8Array, start: number, square: Uint16Array): number {
  const field = (index: number): number => {
    const at = start + 2 + ((6 * index) >> 3);
    return (((packed[at] << 8) | packed[at + 1]) >> (10 - ((6 * index) & 7))) & 63;
  };
  square.fill((packed[start] << 8) | packed[start + 1]);
  const shift = field(0);
  if (shift >= FLAT_SHIFT) return start + 3;
  for (let index = 1; index < 16; index++) {
    const at = 4 * (index & 3) + (index >> 2);
    square[at] = square[index < 4 ? at - 4 : at - 1] + ((field(index) - 32) << shift);
  }
  return start + 14;
}

function logarithm(bits: number): number {
  const value = decodeHalf(bits);
  return value >= 0 && value < Infinity ? encodeHalf(8 * Math.log(value)) : 0;
}
