import { expect, vi } from 'vitest';
import { mat4, quat, vec3d } from 'wgpu-matrix';
import previousShader from '../../../shaders/tracer/geometry/previous.wgsl';
import { readBuffer } from '../../../src/gpu/readback.ts';
import { poseScene } from '../../../src/scene/pose.ts';
import { GpuGeometry } from '../../../src/tracer/geometry/geometry.ts';
import { PreviousPose } from '../../../src/tracer/geometry/previous-pose.ts';
import { gpuTest, seededRandom } from '../../support/gpu.ts';
import {
  compareWithBruteForce,
  evaluate,
  expectNear,
  loadSurfaces,
  pointOn,
  randomRays,
  randomRotation,
  randomVector,
  STORAGE,
  sceneOf,
  sphere,
  triangleSoup,
  worldTriangles,
} from './fixtures.ts';

// Nodes, each of the first seven with the object of its number.
const [STILL, ANIMATED, COPY, MORPHED, MORPHED_COPY, SKINNED, SKINNED_AND_MORPHED, FIRST_JOINT] = Array(8).keys();
const JOINTS = [0, 1, 2].map((joint) => FIRST_JOINT + joint);

function movingScene(random) {
  const ball = sphere(5);
  const vertices = ball.positions.length / 3;
  const offsets = () => ball.positions.map(() => 0.3 * (random() - 0.5));
  const morphTargets = [{ positions: offsets() }, { positions: offsets(), normals: ball.normals.map(() => 1) }];
  const weights = Array.from({ length: vertices }, () => {
    const share = random();
    return [share / 2, 0, 0.25, 0, 0, (1 - share) / 2, 0, 0.25];
  });
  const joints = Uint16Array.from({ length: 8 * vertices }, () => 3 * random());
  const skinning = { influences: 8, joints, weights: Float32Array.from(weights.flat()) };
  const tangents = Float32Array.from({ length: 4 * vertices }, (_, i) => [1, 0, 0, 1][i % 4]);
  const primitives = [triangleSoup(random, 300), ball, { ...ball, morphTargets }, { ...ball, skinning, tangents }];
  const stretched = { ...ball, positions: ball.positions.map((value, i) => value + (i % 3)), skinning, morphTargets };
  const morphWeights = [0, 0];
  const placed = [
    ...[0, 1, 1].map((primitive) => ({ primitive })),
    ...[2, 2].map((primitive) => ({ primitive, morphWeights })),
    { primitive: 3, skin: 0 },
    { primitive: 4, skin: 0, morphWeights },
  ].map((node) => ({ ...node, translation: randomVector(random, 2) }));
  const inverseBindMatrices = Float32Array.from(JOINTS.flatMap((joint) => [...mat4.translation([0.1 * joint, 0, 0])]));
  const keys = { interpolation: 'step', times: Float32Array.of(0), values: new Float32Array(3) };
  return sceneOf([...primitives, stretched], [...placed, {}, {}, {}], {
    skins: [{ joints: JOINTS, inverseBindMatrices }],
    animations: [{ name: '', duration: 1, channels: [{ node: ANIMATED, path: 'translation', ...keys }] }],
  });
}

function randomPose(scene, random, nodes, hidden = []) {
  const overrideOf = (node) => ({
    translation: randomVector(random, node < FIRST_JOINT ? 2 : 0.3),
    rotation: node < FIRST_JOINT ? randomRotation(random) : [...randomVector(random, 0.2), 1],
    morphWeights: scene.nodes[node].morphWeights.map(() => 2 * random() - 1),
  });
  const overrides = [...nodes.map((node) => [node, overrideOf(node)]), ...hidden.map((n) => [n, { visible: false }])];
  return poseScene(scene, { overrides: new Map(overrides) });
}

async function setUp(resources, seed, options) {
  const random = seededRandom(seed);
  const scene = movingScene(random);
  const geometry = await GpuGeometry.create(resources, scene, poseScene(scene), options);
  const poses = [
    randomPose(scene, random, [ANIMATED, MORPHED, MORPHED_COPY, SKINNED_AND_MORPHED, ...JOINTS]),
    randomPose(scene, random, [...scene.nodes.keys()]),
    randomPose(scene, random, [COPY], [STILL, ANIMATED, SKINNED]),
    randomPose(scene, random, [FIRST_JOINT + 1]),
  ];
  return { random, scene, geometry, poses };
}

for (const [storage, options] of STORAGE) {
  gpuTest(`a tree with ${storage} objects follows moves, skins, morphs and hiding, seed 1`, async ({ resources }) => {
    const { random, scene, geometry, poses } = await setUp(resources, 1, options);
    for (const pose of poses) {
      geometry.setPose(pose);
      const { hits, wrong } = await compareWithBruteForce(resources, geometry, scene, randomRays(random, 500));
      expect(wrong).toEqual([]);
      expect(hits).toBeGreaterThan(100);
      const xs = worldTriangles(scene, pose).flatMap((triangles) => triangles.flat().map(([x]) => x));
      expect(geometry.bounds.max[0]).toBeGreaterThanOrEqual(Math.max(...xs));
    }
  });

  gpuTest(`a pose gives ${storage} objects the same bits whatever came before, seed 2`, async ({ resources }) => {
    const { scene, geometry, poses } = await setUp(resources, 2, options);
    const state = () =>
      Promise.all(
        Object.values(geometry.bindings).map(async (buffer) =>
          Buffer.from(await readBuffer(resources.device, buffer)).toString('base64'),
        ),
      );
    const atRest = await state();
    const broken = poseScene(scene);
    broken.worldFromNode.fill(Number.NaN);
    for (const pose of [...poses, broken]) {
      geometry.setPose(pose);
      expect(await state()).not.toEqual(atRest);
      geometry.setPose(poseScene(scene));
      expect(await state()).toEqual(atRest);
    }
  });
}

gpuTest('only what moved is uploaded, and an equal pose costs nothing', async ({ resources, device }) => {
  const { random, scene, geometry } = await setUp(resources, 3);
  const previous = new PreviousPose(resources, geometry);
  const bytes = resources.bytes;
  const [write, submit] = ['writeBuffer', 'submit'].map((name) => vi.spyOn(Object.getPrototypeOf(device.queue), name));
  geometry.setPose(poseScene(scene));
  previous.set(poseScene(scene));
  const idleCalls = write.mock.calls.length + submit.mock.calls.length;
  geometry.setPose(randomPose(scene, random, [COPY]));
  const wordsWritten = write.mock.calls.map((call) => call[4]);
  vi.restoreAllMocks();
  expect({ idleCalls, wordsWritten, bytes: resources.bytes }).toEqual({ idleCalls: 0, wordsWritten: [16], bytes });
});

gpuTest('normals and tangents follow morphs and joints, mirrored ones too', async ({ resources }) => {
  const { scene, geometry } = await setUp(resources, 4);
  const points = [MORPHED, SKINNED].map((object) => [object, 46, 0, 0]);
  const [morphedAtRest, atRest] = await loadSurfaces(resources, geometry, points);
  const joint = { rotation: [...quat.fromAxisAngle([0, 0, 1], Math.PI / 2)], scale: [-1, 1, 1] };
  const overrides = new Map([[MORPHED, { morphWeights: [0, 0.5] }], ...JOINTS.map((node) => [node, joint])]);
  geometry.setPose(poseScene(scene, { overrides }));
  const [morphed, skinned] = await loadSurfaces(resources, geometry, points);
  const turned = ([x, y, z]) => [-y, -x, z];
  expectNear(morphed.normal, vec3d.normalize(morphedAtRest.normal.map((value) => value + 0.5)));
  expectNear(skinned.normal, turned(atRest.normal));
  expectNear(skinned.geometricNormal, turned(atRest.geometricNormal));
  expectNear(skinned.tangent, [...turned(atRest.tangent), -1]);
});

gpuTest('displacement is the difference of two poses, and exactly zero at rest, seed 5', async ({ resources }) => {
  const { random, scene, geometry, poses } = await setUp(resources, 5);
  const previous = new PreviousPose(resources, geometry);
  const points = Array.from({ length: 70 }, (_, i) => [i % 7, 20 + (i % 50), random() / 2, random() / 2]);
  const body = `return array(
    vec4f(displacementAt(loadTriangleMove(u32(a.x), u32(a.y)), a.zw),
      f32(loadTriangleMove(u32(a.x), u32(a.y)).wasVisible)), vec4f(f32(isObjectVisible(u32(a.x)))));`;
  const options = { outputs: 2, shaders: [previousShader], bindings: previous.bindings };
  for (const [then, now] of [
    [0, 1],
    [1, 1],
    [2, 3],
    [3, 2],
  ].map((pair) => pair.map((i) => poses[i]))) {
    previous.set(then);
    geometry.setPose(now);
    const results = await evaluate(resources, geometry, points, body, options);
    const visible = new Uint8Array(scene.nodes.length).fill(1);
    const [before, after] = [then, now].map((pose) => worldTriangles(scene, { ...pose, visible }));
    for (const [i, [object, triangle, u, v]] of points.entries()) {
      const moved = vec3d.subtract(pointOn(before[object][triangle], u, v), pointOn(after[object][triangle], u, v));
      const tolerance = vec3d.length(moved) === 0 ? 0 : 1e-5;
      expectNear(results[i].slice(0, 5), [...moved, then.visible[object], now.visible[object]], tolerance);
    }
  }
});
