import { worldFromNode } from './pose.ts';
import { isDeformed, transformPoints, worldPositions } from './posed-vertices.ts';
import type { Pose, Primitive, Scene, SceneObject, Vector3 } from './scene.ts';

export interface Bounds {
  readonly min: Vector3;
  readonly max: Vector3;
}

/** Instances can multiply a small file into billions of vertices. Past this many, their boxes stand in for them. */
const MOST_VERTICES_VISITED = 4_000_000;

/** The box around all that is visible, with skins and morphs applied; a unit cube if nothing is. */
export function sceneBounds(scene: Scene, pose: Pose): Bounds {
  const box = emptyBox();
  for (const { points } of outlines(scene, pose)) grow(box, points);
  return box.min[0] <= box.max[0] ? box : { min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] };
}

/** For each visible object, world-space points whose convex hull holds it. */
export function* outlines(scene: Scene, pose: Pose): Generator<{ object: SceneObject; points: Float32Array }> {
  const objects = scene.objects.filter((object) => pose.visible[object.node]);
  const vertices = objects.reduce((sum, object) => sum + scene.primitives[object.primitive].positions.length / 3, 0);
  const localCorners = new Map<Primitive, Float32Array>();
  for (const object of objects) {
    if (vertices <= MOST_VERTICES_VISITED || isDeformed(scene, object)) {
      yield { object, points: worldPositions(scene, pose, object) };
      continue;
    }
    const primitive = scene.primitives[object.primitive];
    const corners = localCorners.get(primitive) ?? boxCorners(boundsOf(primitive.positions));
    localCorners.set(primitive, corners);
    yield { object, points: transformPoints(corners, worldFromNode(pose, object.node)) };
  }
}

export function boundsOf(points: Float32Array): Bounds {
  return grow(emptyBox(), points);
}

export function diagonalOf({ min, max }: Bounds): number {
  return Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
}

interface Box {
  min: [number, number, number];
  max: [number, number, number];
}

function emptyBox(): Box {
  return { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
}

function grow(box: Box, points: Float32Array): Box {
  for (let axis = 0; axis < 3; axis++) {
    let min = box.min[axis];
    let max = box.max[axis];
    for (let i = axis; i < points.length; i += 3) {
      if (points[i] < min) min = points[i];
      if (points[i] > max) max = points[i];
    }
    box.min[axis] = min;
    box.max[axis] = max;
  }
  return box;
}

function boxCorners({ min, max }: Bounds): Float32Array {
  return Float32Array.from({ length: 24 }, (_, i) => ((Math.floor(i / 3) >> (i % 3)) & 1 ? max : min)[i % 3]);
}
