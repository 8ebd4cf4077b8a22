import type { Layer } from './layers.ts';
import type { Tile } from './tiling.ts';
import { grid, range, sumName } from './unroll.ts';

/** Statements that finish a tile's sums and store them. The addend, ReLU, depth-to-space and pooling happen here. */
export function storeTile(layer: Layer, { columns, rows, planes }: Tile): string[] {
  return range(planes).flatMap((plane) => [
    `if (firstPlane + ${plane} < layer.computedPlanes) {`,
    `let plane = firstPlane + ${plane};`,
    ...grid(columns, rows).map(([x, y]) => storePixel(layer, plane, x, y)),
    ...(layer.pooled ? grid(columns / 2, rows / 2).map(([x, y]) => storePooled(plane, x, y)) : []),
    '}',
  ]);
}

function storePixel({ addend, output, shuffle }: Layer, plane: number, x: number, y: number): string {
  const sum = sumName(plane, x, y);
  const sameIndex = 'denseIndex(size, plane, pixel)';
  const addendIndex = addend?.upsampled ? 'denseIndex(size / 2, plane, pixel / 2)' : sameIndex;
  const added = addend ? ` + ${addend.activation === output ? 'output' : 'addend'}[${addendIndex}]` : '';
  return `{
    let pixel = corner + vec2u(${x}, ${y});
    if (all(pixel < size)) {
      ${sum} = activated(${sum}${added});
      output[${shuffle ? 'shuffledIndex(size, plane, pixel)' : sameIndex}] = ${sum};
    }
  }`;
}

function storePooled(plane: number, x: number, y: number): string {
  const [a, b, c, d] = grid(2, 2).map(([dx, dy]) => sumName(plane, 2 * x + dx, 2 * y + dy));
  return `{
    let pixel = corner / 2 + vec2u(${x}, ${y});
    if (all(pixel < size / 2)) { pooled[denseIndex(size / 2, plane, pixel)] = max(max(${a}, ${b}), max(${c}, ${d})); }
  }`;
}
