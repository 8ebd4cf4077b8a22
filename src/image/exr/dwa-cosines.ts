import { encodeHalf, halfValues } from '../../half.ts';
import type { Size } from '../image.ts';

const END_OF_SQUARE = 0xff00;
/** The position in a square of 8x8 of each coefficient, in the order stored: back and forth along the diagonals. */
const ZIGZAG = Array.from({ length: 64 }, (_, i) => i).sort((a, b) => {
  const [diagonal, other] = [(a & 7) + (a >> 3), (b & 7) + (b >> 3)];
  return diagonal - other || (diagonal & 1 ? a - b : b - a);
});
/** The reference library's rounding of pi, which shows in the constant term. */
// biome-ignore lint/suspicious/noApproximativeNumericConstant: the exact value would decode other halves
const PI = 3.14159;
/** By 8 times the frequency plus the position. */
const BASIS = new Float64Array(64).map((_, i) =>
  i < 8 ? Math.cos(PI / 4) / 2 : Math.cos(((2 * (i & 7) + 1) * (i >> 3) * Math.PI) / 16) / 2,
);
let linearTable: Uint16Array | undefined;

/** Undoes DWA's perceptual curve, from half to half: a power up to 1, and a logarithm above. */
function linearHalves(): Uint16Array {
  linearTable ??= Uint16Array.from(halfValues(), (value) => {
    const size = Math.abs(value);
    return size < Infinity ? encodeHalf(Math.sign(value) * (size <= 1 ? size ** 2.2 : Math.exp(2.2 * (size - 1)))) : 0;
  });
  return linearTable;
}

/** Reads a block's lossy channels in turn, from its streams of constant and other coefficients. */
export class CosineDecoder {
  readonly #size: Size;
  readonly #dc: Uint16Array;
  readonly #ac: Uint16Array;
  readonly #rows = new Float64Array(64);
  #dcAt = 0;
  #acAt = 0;

  constructor(size: Size, dc: Uint16Array, ac: Uint16Array) {
    this.#size = size;
    this.#dc = dc;
    this.#ac = ac;
  }

  /** The halves of one channel, or of the red, green and blue that were coded as luma and chroma. */
  next(count: number, curved: boolean): Uint16Array[] {
    const { width, height } = this.#size;
    const squareCount = Math.ceil(width / 8) * Math.ceil(height / 8);
    const planes = Array.from({ length: count }, () => new Uint16Array(width * height));
    const squares = planes.map(() => new Float64Array(64));
    for (let top = 0, index = this.#dcAt; top < height; top += 8) {
      for (let left = 0; left < width; left += 8, index++) {
        for (let c = 0; c < count; c++) this.#readSquare(this.#dc[index + c * squareCount], squares[c]);
        if (count === 3) toRgb(squares);
        const [columns, rows] = [Math.min(8, width - left), Math.min(8, height - top)];
        for (let c = 0; c < count; c++) {
          for (let y = 0, at = top * width + left; y < rows; y++, at += width) {
            for (let x = 0; x < columns; x++) planes[c][at + x] = encodeHalf(squares[c][8 * y + x]);
          }
        }
      }
    }
    this.#dcAt += count * squareCount;
    if (this.#dcAt > this.#dc.length) throw new Error('The constant coefficients run out.');
    const linear = linearHalves();
    for (const plane of curved ? planes : []) for (let i = 0; i < plane.length; i++) plane[i] = linear[plane[i]];
    return planes;
  }

  /** The inverse transform, along rows as each coefficient is read, and then down the columns. */
  #readSquare(dc: number, square: Float64Array): void {
    const values = halfValues();
    const rows = this.#rows.fill(0).fill(values[dc] * BASIS[0], 0, 8);
    let lastRow = 0;
    for (let index = 1; index < 64;) {
      if (this.#acAt >= this.#ac.length) throw new Error('The coefficients run out.');
      const word = this.#ac[this.#acAt++];
      if (word === END_OF_SQUARE) break;
      if (word > END_OF_SQUARE) {
        index += word & 255;
        continue;
      }
      const position = ZIGZAG[index++];
      lastRow = Math.max(lastRow, position >> 3);
      for (let x = 0; x < 8; x++) rows[(position & 56) + x] += values[word] * BASIS[8 * (position & 7) + x];
    }
    for (let i = 0; i < 64; i++) {
      let sum = 0;
      for (let row = 0; row <= lastRow; row++) sum += rows[8 * row + (i & 7)] * BASIS[8 * row + (i >> 3)];
      square[i] = sum;
    }
  }
}

/** From Rec. 709 luma and chroma, in place. */
function toRgb([first, second, third]: readonly Float64Array[]): void {
  for (let i = 0; i < 64; i++) {
    const luma = first[i];
    const blue = second[i];
    const red = third[i];
    first[i] = luma + 1.5747 * red;
    second[i] = luma - 0.1873 * blue - 0.4682 * red;
    third[i] = luma + 1.8556 * blue;
  }
}
