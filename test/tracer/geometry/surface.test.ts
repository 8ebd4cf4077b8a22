import { expect } from 'vitest';
import { mat4d, vec3d } from 'wgpu-matrix';
import { DEFAULT_MATERIAL } from '../../../src/scene/material.ts';
import { poseScene, worldFromNode } from '../../../src/scene/pose.ts';
import { GpuGeometry } from '../../../src/tracer/geometry/geometry.ts';
import { gpuTest, seededRandom } from '../../support/gpu.ts';
import {
  expectNear,
  loadSurfaces,
  pointOn,
  primitiveOf,
  randomRotation,
  randomVector,
  sceneOf,
  worldTriangles,
} from './fixtures.ts';

const { cross, dot, normalize, subtract } = vec3d;
const [U, V] = [0.25, 0.5];
const floats = (...values) => Float32Array.from(values.flat());
const triangleOf = (attributes) => primitiveOf([0, 0, 0, 2, 0, 0, 0, 4, 0], [0, 1, 2], attributes);

async function surfacesOf(resources, scene) {
  const geometry = await GpuGeometry.create(resources, scene, poseScene(scene));
  const points = scene.objects.map((_, object) => [object, 0, U, V]);
  return { geometry, points, surfaces: await loadSurfaces(resources, geometry, points) };
}

gpuTest('each primitive keeps its own attributes, and gets defaults for those that it lacks', async ({ resources }) => {
  const uvSets = [floats(0, 0, 0, 1, 1, 0), floats(5, 5, 9, 5, 5, 13)];
  const colors = floats(1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0.5);
  const attributes = [{}, { uvSets: uvSets.slice(0, 1) }, { uvSets }, { colors }];
  const scene = sceneOf(
    attributes.map(triangleOf),
    attributes.map((_, primitive) => ({ primitive })),
  );
  const [plain, oneSet, twoSets, colored] = (await surfacesOf(resources, scene)).surfaces;
  expect(plain).toMatchObject({ position: [0.5, 2, 0], normal: [0, 0, 1], area: 4, color: [1, 1, 1, 1] });
  expectNear([vec3d.length(plain.tangent), dot(plain.tangent, plain.normal)], [1, 0]);
  expectNear(oneSet.uv, [0.5, 0.25, 0.5, 0.25]);
  // u grows along +y, and cross(normal, tangent) = -x is where v falls.
  expectNear(oneSet.tangent, [0, 1, 0, 1]);
  expect(twoSets).toMatchObject({ uv: [0.5, 0.25, 6, 9], color: [1, 1, 1, 1] });
  expectNear(twoSets.uvDensity, [Math.sqrt(0.5 / 4), 2]);
  expect(twoSets.coverageUv).toEqual(twoSets.uv);
  expect(colored).toMatchObject({ color: [0.25, 0.25, 0.5, 0.5], coverageAlpha: 0.5 });
});

gpuTest('normals, tangents and winding follow any transform, mirrors included, seed 1', async ({ resources }) => {
  const random = seededRandom(1);
  const normal = [...normalize([0.3, -0.2, 1])];
  const tangent = [...normalize(cross([0.1, 1, -0.4], normal))];
  const primitive = triangleOf({
    normals: floats(normal, normal, normal),
    tangents: floats(tangent, -1, tangent, -1, tangent, -1),
  });
  const placed = Array.from({ length: 32 }, (_, i) => ({
    primitive: 0,
    rotation: randomRotation(random),
    scale: randomVector(random).map((value) => Math.sign(value) * (0.3 + Math.abs(value)) * [1, 1e-8, 1e4][i % 3]),
  }));
  const scene = sceneOf([primitive], placed);
  const { geometry, surfaces } = await surfacesOf(resources, scene);
  const triangles = worldTriangles(scene, geometry.pose);
  const unit = (vector) => [...vector].map((value) => value / Math.hypot(...vector));
  for (const [object, surface] of surfaces.entries()) {
    const matrix = mat4d.clone(worldFromNode(geometry.pose, object));
    const handedness = Math.sign(mat4d.determinant(matrix));
    const [a, b, c] = triangles[object][0];
    const front = vec3d.scale(cross(subtract(b, a), subtract(c, a)), handedness);
    const size = vec3d.distance(a, b);
    expectNear(surface.position, pointOn([a, b, c], U, V), 1e-5 * size);
    expectNear(surface.corners, [...a, ...b, ...c], 1e-5 * size);
    expectNear([surface.area / Math.hypot(...front)], [0.5]);
    expectNear(surface.geometricNormal, unit(front));
    expectNear(surface.normal, unit(vec3d.transformMat4Upper3x3(normal, mat4d.transpose(mat4d.inverse(matrix)))));
    expectNear(surface.tangent, [...unit(vec3d.transformMat4Upper3x3(tangent, matrix)), -handedness]);
    expect(dot(surface.normal, surface.geometricNormal)).toBeGreaterThan(0);
  }
});

gpuTest('materials change in place', async ({ resources }) => {
  const materials = [DEFAULT_MATERIAL, DEFAULT_MATERIAL, DEFAULT_MATERIAL];
  const scene = sceneOf([triangleOf()], [{ primitive: 0 }, { primitive: 0 }], { materials });
  const { geometry, points } = await surfacesOf(resources, scene);
  geometry.setObjectMaterials([2, 1], [false, false]);
  expect((await loadSurfaces(resources, geometry, points)).map(({ material }) => material)).toEqual([2, 1]);
});
