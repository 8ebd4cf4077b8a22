import { addPoint, type Boxes, boxArea, clearBox } from './boxes.ts';
import type { Work } from './slices.ts';

/**
 * Two numbers for each pair of triangles that share an edge: 4 x a triangle's number + which of its vertices is off
 * that edge. The second is NO_TRIANGLE for a triangle that stands alone.
 */
export type TrianglePairs = Uint32Array;

export const NO_TRIANGLE = 0xffffffff;

/** Bounds the search around the hub of a fan. */
const MOST_NEIGHBOURS = 24;
/** A pair's box may have this share of the summed area of its triangles' boxes. The halves of a quad have 0.5. */
const LARGEST_SHARES = [0.7, 1];

/**
 * Joins neighbouring triangles, which halves the leaves to build, store and test.
 * A mesh that deforms keeps its triangles of no area, which may open up.
 */
export function* pairTriangles(indices: Uint32Array, positions: Float32Array, deforms: boolean): Work<TrianglePairs> {
  const count = indices.length / 3;
  const pairs = new Uint32Array(2 * count);
  const isTaken = new Uint8Array(count);
  const areas = new Float32Array(count);
  const box = new Float32Array(6);
  // For each vertex, a linked list of the corners at it.
  const firstCorner = new Int32Array(positions.length / 3).fill(-1);
  const nextCorner = new Int32Array(indices.length);
  for (let triangle = 0; triangle < count; triangle++) {
    if (triangle % 16384 === 0) yield (0.3 * triangle) / count;
    isTaken[triangle] = deforms || hasArea(indices, positions, triangle) ? 0 : 1;
    setPairBox(box, 0, indices, positions, 4 * triangle, NO_TRIANGLE);
    areas[triangle] = boxArea(box, 0);
    for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
      nextCorner[corner] = firstCorner[indices[corner]];
      firstCorner[indices[corner]] = corner;
    }
  }

  /** The triangle that runs the other way along the edge opposite `apex`, as a pair would name it. */
  const neighbour = (triangle: number, apex: number): number => {
    const from = indices[3 * triangle + ((apex + 1) % 3)];
    let corner = firstCorner[indices[3 * triangle + ((apex + 2) % 3)]];
    for (let tries = 0; corner >= 0 && tries < MOST_NEIGHBOURS; tries++, corner = nextCorner[corner]) {
      const other = (corner / 3) | 0;
      if (other === triangle || isTaken[other] || indices[3 * other + ((corner + 1) % 3)] !== from) continue;
      return 4 * other + ((corner + 2) % 3);
    }
    return NO_TRIANGLE;
  };

  let length = 0;
  // Good pairs first, so that a poor one does not take half of a quad.
  for (const [round, largestShare] of LARGEST_SHARES.entries()) {
    for (let triangle = 0; triangle < count; triangle++) {
      if (triangle % 16384 === 0) yield 0.3 + 0.35 * (round + triangle / count);
      if (isTaken[triangle]) continue;
      let [first, second, bestShare] = [4 * triangle, NO_TRIANGLE, largestShare];
      for (let apex = 0; apex < 3; apex++) {
        const other = neighbour(triangle, apex);
        if (other === NO_TRIANGLE) continue;
        setPairBox(box, 0, indices, positions, 4 * triangle, other);
        const share = boxArea(box, 0) / (areas[triangle] + areas[other >>> 2]);
        if (!(share < bestShare)) continue;
        first = 4 * triangle + apex;
        second = other;
        bestShare = share;
      }
      if (second === NO_TRIANGLE && round < LARGEST_SHARES.length - 1) continue;
      isTaken[triangle] = 1;
      if (second !== NO_TRIANGLE) isTaken[second >>> 2] = 1;
      pairs[length++] = first;
      pairs[length++] = second;
    }
  }
  return pairs.slice(0, length);
}

export function setPairBox(
  boxes: Boxes,
  box: number,
  indices: Uint32Array,
  positions: Float32Array,
  first: number,
  second: number,
): void {
  clearBox(boxes, box);
  for (let corner = 0; corner < 3; corner++) addPoint(boxes, box, positions, indices[3 * (first >>> 2) + corner]);
  if (second !== NO_TRIANGLE) addPoint(boxes, box, positions, indices[3 * (second >>> 2) + (second & 3)]);
}

function hasArea(indices: Uint32Array, positions: Float32Array, triangle: number): boolean {
  const a = 3 * indices[3 * triangle];
  const b = 3 * indices[3 * triangle + 1];
  const c = 3 * indices[3 * triangle + 2];
  for (let u = 0, v = 2; u < 3; v = u++) {
    const forward = (positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v]);
    if (forward !== (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u])) return true;
  }
  return false;
}
