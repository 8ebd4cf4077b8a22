import { displayImage } from '../../metrics/scorer.ts';
import { windowMask } from '../portable/images.ts';
import type { Halves, Scoring } from '../portable/score-frames.ts';

const TILE = 4;
/** Of the display values, in steps of 1/255: a change that is plain to see. */
const PLAIN_CHANGE = 5;
/** Where nothing changes twice that much, as with thin wires, half the largest change is enough. */
const SHARE_OF_LARGEST = 0.5;

/**
 * The indices of the windows' pixels in tiles that differ between two frames' references. The squared change is the
 * product of the two halves' changes, so their noise does not pass for one.
 */
export function changedPixels(
  before: Halves,
  after: Halves,
  { windows, exposureEv }: Pick<Scoring, 'windows' | 'exposureEv'>,
): Uint32Array {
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
  // A tile may reach past a window, where references are not traced.
  const inWindow = windowMask(windows, before[0], 1);
  return inWindow.map((_, pixel) => pixel).filter((pixel) => inWindow[pixel] && sums[tileOf(pixel)] > least);
}
