import type { Size } from '../image/image.ts';

/** Weights for the offsets from -radius to radius. */
export type Taps = readonly number[];

export function tapsOf(radius: number, weight: (offset: number) => number): Taps {
  return Array.from({ length: 2 * radius + 1 }, (_, i) => weight(i - radius));
}

/** Filters one channel along x. Beyond the border, the edge pixel repeats. */
export function filterRows(plane: Float32Array, { width, height }: Size, taps: Taps): Float32Array {
  const radius = taps.length >> 1;
  const filtered = new Float32Array(plane.length);
  const padded = new Float32Array(width + 2 * radius);
  const starts = Int32Array.from(taps.keys());
  for (let y = 0; y < height; y++) {
    const row = plane.subarray(y * width, (y + 1) * width);
    padded.fill(row[0], 0, radius).fill(row[width - 1], radius + width);
    padded.set(row, radius);
    sumRuns(padded, starts, taps, filtered.subarray(y * width, (y + 1) * width));
  }
  return filtered;
}

/** The same along y. */
export function filterColumns(plane: Float32Array, { width, height }: Size, taps: Taps): Float32Array {
  const radius = taps.length >> 1;
  const filtered = new Float32Array(plane.length);
  const starts = new Int32Array(taps.length);
  for (let y = 0; y < height; y++) {
    for (let i = 0; i < starts.length; i++) starts[i] = width * Math.min(Math.max(y + i - radius, 0), height - 1);
    sumRuns(plane, starts, taps, filtered.subarray(y * width, (y + 1) * width));
  }
  return filtered;
}

/** Adds to `row` the run of `values` at each start, times its tap. Four runs a sweep save most of the stores. */
function sumRuns(values: Float32Array, starts: Int32Array, taps: Taps, row: Float32Array): void {
  for (let i = 0; i < taps.length; i += 4) {
    const [a, b = 0, c = 0, d = 0] = starts.subarray(i, i + 4);
    const [wa, wb = 0, wc = 0, wd = 0] = taps.slice(i, i + 4);
    for (let x = 0; x < row.length; x++) {
      row[x] += wa * values[a + x] + wb * values[b + x] + wc * values[c + x] + wd * values[d + x];
    }
  }
}
