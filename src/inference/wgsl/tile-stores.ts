import { computedArea, indexIn } from './layer-kernel.ts';
import type { Layer } from './layers.ts';
import type { Tile } from './tiling.ts';
import { grid, range, sumName } from './unroll.ts';

/** Statements that finish a tile's sums and store them. The addend, ReLU, depth-to-space and pooling happen here. */
export function storeTile(layer: Layer, { columns, rows, planes }: Tile): string[] {
  return range(planes).flatMap((plane) => [
    `if (firstPlane + ${plane} < layer.computedPlanes) {`,
    `let plane = firstPlane + ${plane};`,
    ...grid(columns, rows).map(([x, y]) => storePixel(layer, plane, x, y)),
    ...(layer.pooled ? grid(columns / 2, rows / 2).map(([x, y]) => storePooled(layer, plane, x, y)) : []),
    '}',
  ]);
}

function storePixel(layer: Layer, plane: number, x: number, y: number): string {
  const { addend, output, shuffle } = layer;
  const sum = sumName(plane, x, y);
  const half = addend?.upsampled ? ' / 2' : '';
  const addendIndex = indexIn(layer, 'addendRows', `size${half}`, 'plane', `pixel${half}`);
  const added = addend ? ` + ${addend.activation === output ? 'output' : 'addend'}[${addendIndex}]` : '';
  // Depth-to-space: four computed planes in a row are the 2x2 pixels of one output plane.
  const index = shuffle
    ? indexIn(layer, 'outputRows', '2 * size', 'plane / 4', '2 * pixel + vec2u(plane % 2, plane / 2 % 2)')
    : indexIn(layer, 'outputRows', 'size', 'plane', 'pixel');
  return `{
    let pixel = corner + vec2u(${x}, ${y});
    if (all(pixel < ${computedArea(layer).end})) {
      ${sum} = activated(${sum}${added});
      output[${index}] = ${sum};
    }
  }`;
}

function storePooled(layer: Layer, plane: number, x: number, y: number): string {
  const [a, b, c, d] = grid(2, 2).map(([dx, dy]) => sumName(plane, 2 * x + dx, 2 * y + dy));
  return `{
    let pixel = corner / 2 + vec2u(${x}, ${y});
    if (all(pixel < ${computedArea(layer).end} / 2)) {
      pooled[${indexIn(layer, 'pooledRows', 'size / 2', 'plane', 'pixel')}] = max(max(${a}, ${b}), max(${c}, ${d}));
    }
  }`;
}
