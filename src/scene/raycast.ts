import { type Bounds, boundsOf, outlines } from './bounds.ts';
import { worldPositions } from './posed-vertices.ts';
import type { Pose, Scene, Vector3 } from './scene.ts';

export interface Ray {
  readonly origin: Vector3;
  readonly direction: Vector3;
  /** Hits at this distance or less are ignored. */
  readonly near: number;
}

/** The distance to the first visible triangle, or Infinity. It builds no tree, so it suits one ray, not many. */
export function hitDistance(scene: Scene, pose: Pose, ray: Ray): number {
  let nearest = Infinity;
  for (const { object, points } of outlines(scene, pose)) {
    if (!entersBox(ray, boundsOf(points), nearest)) continue;
    const positions = worldPositions(scene, pose, object);
    const { indices } = scene.primitives[object.primitive];
    for (let i = 0; i < indices.length; i += 3) {
      const distance = triangleDistance(ray, positions, 3 * indices[i], 3 * indices[i + 1], 3 * indices[i + 2]);
      if (distance > ray.near && distance < nearest) nearest = distance;
    }
  }
  return nearest;
}

function entersBox({ origin, direction, near }: Ray, { min, max }: Bounds, far: number): boolean {
  let entry = near;
  let exit = far;
  for (let axis = 0; axis < 3; axis++) {
    const a = (min[axis] - origin[axis]) / direction[axis];
    const b = (max[axis] - origin[axis]) / direction[axis];
    // A ray in the plane of a side gives NaN, which fails both comparisons and so narrows nothing.
    if (Math.min(a, b) > entry) entry = Math.min(a, b);
    if (Math.max(a, b) < exit) exit = Math.max(a, b);
  }
  return entry <= exit;
}

/** Möller and Trumbore's test. NaN for a miss. */
function triangleDistance({ origin, direction: d }: Ray, p: Float32Array, a: number, b: number, c: number): number {
  const ux = p[b] - p[a];
  const uy = p[b + 1] - p[a + 1];
  const uz = p[b + 2] - p[a + 2];
  const vx = p[c] - p[a];
  const vy = p[c + 1] - p[a + 1];
  const vz = p[c + 2] - p[a + 2];
  const sx = origin[0] - p[a];
  const sy = origin[1] - p[a + 1];
  const sz = origin[2] - p[a + 2];
  const determinant = tripleProduct(ux, uy, uz, d[0], d[1], d[2], vx, vy, vz);
  const u = tripleProduct(sx, sy, sz, d[0], d[1], d[2], vx, vy, vz) / determinant;
  const v = tripleProduct(d[0], d[1], d[2], sx, sy, sz, ux, uy, uz) / determinant;
  if (!(u >= 0 && v >= 0 && u + v <= 1)) return Number.NaN;
  return tripleProduct(vx, vy, vz, sx, sy, sz, ux, uy, uz) / determinant;
}

// biome-ignore format: one vector a line
function tripleProduct(
  ax: number, ay: number, az: number,
  bx: number, by: number, bz: number,
  cx: number, cy: number, cz: number,
): number {
  return ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx);
}
