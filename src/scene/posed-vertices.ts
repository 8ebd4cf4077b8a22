import { mat4 } from 'wgpu-matrix';
import { worldFromNode } from './pose.ts';
import type { Pose, Primitive, Scene, SceneObject, Skin } from './scene.ts';

/** The object's vertices in world space, morphed and skinned. For framing and tests: rendering poses on the GPU. */
export function worldPositions(scene: Scene, pose: Pose, object: SceneObject): Float32Array {
  const primitive = scene.primitives[object.primitive];
  const positions = morphedPositions(primitive, pose.morphWeights[object.node]);
  if (object.skin === undefined || !primitive.skinning) {
    return transformPoints(positions, worldFromNode(pose, object.node));
  }
  const world = new Float32Array(positions.length);
  const { influences, joints, weights } = primitive.skinning;
  const matrices = jointMatrices(scene.skins[object.skin], pose);
  for (let i = 0; i < weights.length; i++) {
    if (weights[i] === 0) continue;
    addTransformed(world, positions, 3 * Math.floor(i / influences), matrices[joints[i]], weights[i]);
  }
  return world;
}

export function transformPoints(points: Float32Array, matrix: Float32Array): Float32Array {
  const moved = new Float32Array(points.length);
  for (let at = 0; at < points.length; at += 3) addTransformed(moved, points, at, matrix, 1);
  return moved;
}

export function isDeformed(scene: Scene, object: SceneObject): boolean {
  return object.skin !== undefined || scene.primitives[object.primitive].morphTargets.length > 0;
}

export function hasDeformers(scene: Scene): boolean {
  return scene.objects.some((object) => isDeformed(scene, object));
}

function morphedPositions({ positions, morphTargets }: Primitive, weights: readonly number[]): Float32Array {
  if (morphTargets.length === 0) return positions;
  const morphed = positions.slice();
  morphTargets.forEach(({ positions: offsets }, target) => {
    if (!offsets || !weights[target]) return;
    for (let i = 0; i < morphed.length; i++) morphed[i] += weights[target] * offsets[i];
  });
  return morphed;
}

function jointMatrices({ joints, inverseBindMatrices }: Skin, pose: Pose): Float32Array[] {
  return joints.map((node, joint) =>
    mat4.multiply(worldFromNode(pose, node), inverseBindMatrices.subarray(16 * joint, 16 * joint + 16)),
  );
}

function addTransformed(sums: Float32Array, points: Float32Array, at: number, m: Float32Array, weight: number): void {
  for (let row = 0; row < 3; row++) {
    const moved = m[row] * points[at] + m[4 + row] * points[at + 1] + m[8 + row] * points[at + 2] + m[12 + row];
    sums[at + row] += weight * moved;
  }
}
