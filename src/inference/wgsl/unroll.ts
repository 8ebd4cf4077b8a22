// Kernels are unrolled into named values, because a compiler may move an indexed array out of registers.
import type { Tile } from './tiling.ts';

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

/** Every `[x, y]` of a rectangle, row by row. */
export function grid(width: number, height: number): number[][] {
  return range(height).flatMap((y) => range(width).map((x) => [x, y]));
}

/** The variable that holds one input plane at one pixel of a thread's window. */
export function inputName(x: number, y: number): string {
  return `input${x}_${y}`;
}

/** The variable that accumulates one plane at one pixel of a thread's tile. */
export function sumName(plane: number, x: number, y: number): string {
  return `sum${plane}_${x}_${y}`;
}

/** Every `[plane, x, y]` of a tile. */
export function tileSums({ columns, rows, planes }: Tile): number[][] {
  return range(planes).flatMap((plane) => grid(columns, rows).map(([x, y]) => [plane, x, y]));
}
