import type { FloatImage } from '../image.ts';
import type { ExrWindow } from './header.ts';

/** Values of the pixels of a window, top row first. */
export interface WindowValues {
  readonly window: ExrWindow;
  readonly values: Float32Array;
}

export function overlap(a: ExrWindow, b: ExrWindow): ExrWindow | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [width, height] = [Math.min(a.x + a.width, b.x + b.width) - x, Math.min(a.y + a.height, b.y + b.height) - y];
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

export function enclosing(a: ExrWindow, b: ExrWindow): ExrWindow {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [width, height] = [Math.max(a.x + a.width, b.x + b.width) - x, Math.max(a.y + a.height, b.y + b.height) - y];
  return { x, y, width, height };
}

export function sameWindow(a: ExrWindow, b: ExrWindow): boolean {
  return a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;
}

/** The values in `window`: `from`'s where it has any, else 0. They are `from`'s own array if the windows are equal. */
export function reframed(from: WindowValues, window: ExrWindow, stride: number): Float32Array {
  if (sameWindow(from.window, window)) return from.values;
  const values = new Float32Array(stride * window.width * window.height);
  copyOverlap(from, { window, values }, stride);
  return values;
}

/** Lays RGBA pieces into a picture of the display window. Where there is none, it is clear. */
export function pictureOf(pieces: Iterable<WindowValues>, window: ExrWindow): FloatImage {
  const values = new Float32Array(4 * window.width * window.height);
  for (const piece of pieces) copyOverlap(piece, { window, values }, 4);
  return { width: window.width, height: window.height, data: values };
}

function copyOverlap(from: WindowValues, to: WindowValues, stride: number): void {
  const shared = overlap(from.window, to.window);
  if (!shared) return;
  const startOf = ({ x, y, width }: ExrWindow, row: number): number => stride * ((row - y) * width + shared.x - x);
  for (let row = shared.y; row < shared.y + shared.height; row++) {
    const start = startOf(from.window, row);
    to.values.set(from.values.subarray(start, start + stride * shared.width), startOf(to.window, row));
  }
}
