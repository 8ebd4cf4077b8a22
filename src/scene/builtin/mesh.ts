import type { Primitive, Vector3 } from '../scene.ts';
import { cross, lengthOf, moved, normalized } from './maths.ts';

/** Collects vertices and triangles into a primitive with normals, tangents and one UV set. */
export class Mesh {
  readonly #positions: number[] = [];
  readonly #normals: number[] = [];
  readonly #tangents: number[] = [];
  readonly #uvs: number[] = [];
  readonly #indices: number[] = [];

  /** A smooth sheet through rows of points. Seen from its front, columns run right and rows run down. */
  sheet(rows: readonly (readonly Vector3[])[]): this {
    const [lastRow, lastColumn] = [rows.length - 1, rows[0].length - 1];
    const first = this.#positions.length / 3;
    const closesAcross = rows.every((row) => coincide(row[0], row[lastColumn]));
    const closesDown = rows[0].every((point, column) => coincide(point, rows[lastRow][column]));
    for (let row = 0; row <= lastRow; row++) {
      const [above, below] = neighbours(row, lastRow, closesDown);
      // A row that is one point, such as a pole, has no direction of its own.
      const isPole = coincide(rows[row][0], rows[row][1]);
      const ring = isPole ? rows[row === 0 ? below : above] : rows[row];
      for (let column = 0; column <= lastColumn; column++) {
        const [left, right] = neighbours(column, lastColumn, closesAcross);
        const across = normalized(moved(ring[right], ring[left], -1));
        const normal = normalized(cross(moved(rows[below][column], rows[above][column], -1), across));
        this.#vertex(rows[row][column], normal, across, column / lastColumn, row / lastRow);
        if (row === lastRow || column === lastColumn) continue;
        const top = first + row * (lastColumn + 1) + column;
        const bottom = top + lastColumn + 1;
        if (coincide(rows[row][column], rows[row + 1][column])) continue;
        if (!isPole) this.#indices.push(top, bottom, top + 1);
        if (!coincide(rows[row + 1][column], rows[row + 1][column + 1]))
          this.#indices.push(top + 1, bottom, bottom + 1);
      }
    }
    return this;
  }

  /** A flat convex polygon, anticlockwise from its front. UVs are scene units along its first edge, over `uvSize`. */
  polygon(corners: readonly Vector3[], uvSize: readonly [number, number] = [1, 1]): this {
    const first = this.#positions.length / 3;
    const across = normalized(moved(corners[1], corners[0], -1));
    const normal = normalized(cross(across, moved(corners[2], corners[0], -1)));
    const down = cross(across, normal);
    const along = (axis: Vector3, [x, y, z]: Vector3): number => axis[0] * x + axis[1] * y + axis[2] * z;
    for (const [i, corner] of corners.entries()) {
      this.#vertex(
        corner,
        normal,
        across,
        0.5 + along(across, corner) / uvSize[0],
        0.5 + along(down, corner) / uvSize[1],
      );
      if (i >= 2) this.#indices.push(first, first + i - 1, first + i);
    }
    return this;
  }

  /** An axis-aligned box. Its UVs are in scene units. */
  box(size: Vector3, centre: Vector3 = [0, 0, 0]): this {
    for (const [right, up] of BOX_FACES) {
      const middle = cross(right, up);
      const corners = SQUARE.map(([x, y]): Vector3 => {
        const [cx, cy, cz] = moved(moved(middle, right, x), up, y);
        return moved(centre, [cx * size[0], cy * size[1], cz * size[2]], 0.5);
      });
      this.polygon(corners);
    }
    return this;
  }

  build(): Primitive {
    return {
      indices: new Uint32Array(this.#indices),
      positions: new Float32Array(this.#positions),
      normals: new Float32Array(this.#normals),
      tangents: new Float32Array(this.#tangents),
      uvSets: [new Float32Array(this.#uvs)],
      morphTargets: [],
    };
  }

  #vertex(position: Vector3, normal: Vector3, tangent: Vector3, u: number, v: number): void {
    this.#positions.push(position[0], position[1], position[2]);
    this.#normals.push(normal[0], normal[1], normal[2]);
    this.#tangents.push(tangent[0], tangent[1], tangent[2], 1);
    this.#uvs.push(u, v);
  }
}

// biome-ignore format: one corner an item
export const SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]] as const;

// biome-ignore format: one face a line
const BOX_FACES: readonly (readonly [right: Vector3, up: Vector3])[] = [
  [[1, 0, 0], [0, 1, 0]],
  [[-1, 0, 0], [0, 1, 0]],
  [[0, 0, 1], [0, 1, 0]],
  [[0, 0, -1], [0, 1, 0]],
  [[1, 0, 0], [0, 0, 1]],
  [[1, 0, 0], [0, 0, -1]],
];

function coincide(a: Vector3, b: Vector3): boolean {
  return Math.abs(a[0] - b[0]) < 1e-9 && lengthOf(moved(a, b, -1)) < 1e-9;
}

/** In a closed ring the first and last points are the same one. */
function neighbours(index: number, last: number, isClosed: boolean): [before: number, after: number] {
  if (index === 0) return [isClosed ? last - 1 : 0, 1];
  if (index === last) return [last - 1, isClosed ? 1 : last];
  return [index - 1, index + 1];
}
