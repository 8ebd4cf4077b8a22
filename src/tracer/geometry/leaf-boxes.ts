import type { Boxes } from '../../bvh/boxes.ts';
import type { Work } from '../../bvh/slices.ts';
import { setPairBox, type TrianglePairs } from '../../bvh/triangle-pairs.ts';
import { type Bounds, boundsOf } from '../../scene/bounds.ts';
import { worldFromNode } from '../../scene/pose.ts';
import { worldPositions } from '../../scene/posed-vertices.ts';
import type { Pose, Scene } from '../../scene/scene.ts';

/** An object's leaves: pairs of triangles, or without those, one leaf that links to its primitive's tree. */
export interface Part {
  readonly object: number;
  readonly pairs?: TrianglePairs;
}

export function countLeaves(parts: readonly Part[]): number {
  return parts.reduce((sum, { pairs }) => sum + (pairs ? pairs.length / 2 : 1), 0);
}

/** The boxes that a tree's shape is chosen by: in world space, or without a pose, in the primitive's own. */
export function* fillLeafBoxes(boxes: Boxes, scene: Scene, parts: readonly Part[], pose?: Pose): Work<void> {
  const count = Math.max(1, countLeaves(parts));
  const boundsOfPrimitive = new Map<number, Bounds>();
  let leaf = 0;
  for (const { object: index, pairs } of parts) {
    yield leaf / count;
    const object = scene.objects[index];
    const { indices, positions } = scene.primitives[object.primitive];
    if (pairs) {
      const posed = pose ? worldPositions(scene, pose, object) : positions;
      // What an animation grows from a point would get a tree of no use.
      const points = posed.every((value, i) => value === posed[i % 3]) ? positions : posed;
      for (let i = 0; i < pairs.length; i += 2) {
        if (i % 32768 === 0) yield leaf / count;
        setPairBox(boxes, leaf++, indices, points, pairs[i], pairs[i + 1]);
      }
    } else if (pose) {
      const bounds = boundsOfPrimitive.get(object.primitive) ?? boundsOf(positions);
      boundsOfPrimitive.set(object.primitive, bounds);
      setTransformedBox(boxes, leaf++, bounds, worldFromNode(pose, object.node));
    }
  }
}

function setTransformedBox(boxes: Boxes, box: number, { min, max }: Bounds, matrix: Float32Array): void {
  for (let row = 0; row < 3; row++) {
    let low = matrix[12 + row];
    let high = low;
    for (let axis = 0; axis < 3; axis++) {
      const factor = matrix[4 * axis + row];
      low += Math.min(factor * min[axis], factor * max[axis]);
      high += Math.max(factor * min[axis], factor * max[axis]);
    }
    boxes[6 * box + row] = low;
    boxes[6 * box + 3 + row] = high;
  }
}
