import { displayImage } from '../../metrics/scorer.ts';
import type { Halves } from '../portable/score-frames.ts';

const TILE = 4;
/** Of the display values, in steps of 1/255: a change that is plain to see. */
const PLAIN_CHANGE = 5;
/** Where nothing changes twice that much, as with thin wires, half the largest change is enough. */
const SHARE_OF_LARGEST = 0.5;

/**
 * The indices of the pixels in tiles that differ between two frames' references. The squared change is the product of
 * the two halves' changes, so their noise does not pass for one.
 */
export function changedPixels(before: Halves, after: Halves, exposureEv: number): Uint32Array {
  const { width, height } = before[0];
  const [a0, b0, a1, b1] = [...before, ...after].map((image) => displayImage(image, exposureEv).data);
  const across = Math.ceil(width / TILE);
  const tileOf = (pixel: number): number =>
    Math.floor(pixel / width / TILE) * across + Math.floor((pixel % width) / TILE);
  const sums = new Float64Array(across * Math.ceil(height / TILE));
  for (let i = 0; i < a0.length; i++) {
    if ((i & 3) < 3) sums[tileOf(i >> 2)] += (a1[i] - a0[i]) * (b1[i] - b0[i]);
  }
  const largest = sums.reduce((most, sum) => Math.max(most, sum), 0);
  const least = Math.min(3 * (TILE * PLAIN_CHANGE) ** 2, largest * SHARE_OF_LARGEST ** 2);
  return new Uint32Array(width * height).map((_, pixel) => pixel).filter((pixel) => sums[tileOf(pixel)] > least);
}
