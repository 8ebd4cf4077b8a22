import { expect } from 'vitest';
import { vec3d } from 'wgpu-matrix';
import { poseScene } from '../../../src/scene/pose.ts';
import { GpuGeometry } from '../../../src/tracer/geometry/geometry.ts';
import { gpuTest, seededRandom } from '../../support/gpu.ts';
import {
  compareWithBruteForce,
  evaluate,
  pointOn,
  primitiveOf,
  randomRays,
  randomRotation,
  randomVector,
  STORAGE,
  sceneOf,
  sphere,
  trace,
  triangleSoup,
  worldTriangles,
} from './fixtures.ts';

function clutter(random) {
  const placed = Array.from({ length: 24 }, (_, i) => ({
    primitive: i === 0 ? 0 : 1 + (i % 2),
    translation: randomVector(random, 2),
    rotation: randomRotation(random),
    scale: randomVector(random).map((value) => Math.sign(value) * (0.2 + Math.abs(value))),
  }));
  return sceneOf([triangleSoup(random, 600), sphere(6), triangleSoup(random, 40)], placed);
}

const create = (resources, scene, options) => GpuGeometry.create(resources, scene, poseScene(scene), options);

for (const [storage, options] of STORAGE) {
  for (const seed of [1, 2]) {
    gpuTest(
      `${storage} objects give the hits of brute force, seed ${seed}`,
      async ({ resources }) => {
        const random = seededRandom(seed);
        const scene = clutter(random);
        const geometry = await create(resources, scene, options);
        expect(geometry.constants).toEqual({ hasInstances: storage === 'instanced', hasAlphaTest: false });
        const { hits, wrong } = await compareWithBruteForce(resources, geometry, scene, randomRays(random, 1000));
        expect(wrong).toEqual([]);
        expect(hits).toBeGreaterThan(400);
      },
      { minimal: true },
    );
  }

  gpuTest(`only ${storage} objects that are marked for it are alpha tested, seed 3`, async ({ resources }) => {
    const random = seededRandom(3);
    const scene = clutter(random);
    const geometry = await create(resources, scene, options);
    const isAlphaTested = scene.objects.map((_, object) => object % 3 !== 1);
    geometry.setObjectMaterials(Array(scene.objects.length).fill(0), isAlphaTested);
    const { wrong } = await compareWithBruteForce(resources, geometry, scene, randomRays(random, 600), {
      alphaTest: 'point.triangle % 2u == 0u || point.barycentrics.x > 0.4',
      accepts: ({ object, triangle, u }) => !isAlphaTested[object] || triangle % 2 === 0 || u > 0.4,
    });
    expect(wrong).toEqual([]);
  });

  gpuTest(`the backs of ${storage} objects are culled where marked, mirrored or not, seed 6`, async ({ resources }) => {
    const random = seededRandom(6);
    const placed = [1, -1, 1].map((x, i) => ({ primitive: 0, translation: [4 * i, 0, 0], scale: [x, 1, 1] }));
    const geometry = await create(resources, sceneOf([sphere(6)], placed), options);
    geometry.setObjectMaterials([0, 0, 0], [false, false, false], [true, true, false]);
    const body = `
      let inwards = traceRay(Ray(a.xyz + 1.5 * b.xyz, -b.xyz, 1.5), CLOSEST_UNCULLED_HIT);
      let outwards = traceRay(Ray(a.xyz, b.xyz, 1.5), CLOSEST_UNCULLED_HIT);
      return array(vec4f(vec2f(vec2(isHit(inwards), isHit(outwards))), 0.0, 0.0));`;
    const inputs = Array.from({ length: 300 }, (_, i) => [
      4 * (i % 3),
      0,
      0,
      0,
      ...vec3d.normalize(randomVector(random)),
    ]);
    expect(await evaluate(resources, geometry, inputs, body)).toEqual(inputs.map((_, i) => [1, +(i % 3 === 2), 0, 0]));
  });

  for (const [size, distance] of [
    [1e-4, 0],
    [1, 0],
    [1e5, 0],
    [1, 1e3],
    [100, 1e5],
  ]) {
    const place = (random, scale) => ({
      primitive: 0,
      translation: randomVector(random, distance),
      rotation: randomRotation(random),
      scale: scale.map((factor) => factor * size),
    });
    const where = `mesh of size ${size}, ${distance} from the origin, ${storage}`;
    // The second object, which makes the first an instance, is hidden.
    const pose = (scene) => poseScene(scene, { overrides: new Map([[1, { visible: false }]]) });

    gpuTest(`no ray aimed at a vertex or an edge leaks out of a closed ${where}, seed 4`, async ({ resources }) => {
      const random = seededRandom(4);
      const scene = sceneOf([sphere(12, () => 1 + 0.3 * random())], [place(random, [1, -2, 1]), { primitive: 0 }]);
      const geometry = await GpuGeometry.create(resources, scene, pose(scene), options);
      const center = scene.nodes[0].translation;
      const rays = worldTriangles(scene, geometry.pose)[0].flatMap((corners) =>
        [
          [0, 0],
          [1, 0],
          [0, 1],
          [random(), 0],
          [0, random()],
          [0.5, 0.5],
        ].map(([u, v]) => {
          const origin = [...vec3d.add(center, randomVector(random, 0.3 * size))].map(Math.fround);
          return { origin, direction: vec3d.subtract(pointOn(corners, u, v), origin) };
        }),
      );
      const results = await trace(resources, geometry, rays);
      expect(results.filter(({ hit, isOccluded }) => !hit || !isOccluded)).toEqual([]);
    });

    gpuTest(`no ray that leaves a triangle hits it again in a ${where}, seed 5`, async ({ resources }) => {
      const random = seededRandom(5);
      const soup = triangleSoup(random, 200);
      // Every fourth is a sliver.
      for (let at = 0; at < soup.positions.length; at += 36) {
        for (let i = at; i < at + 3; i++) soup.positions[i + 6] = soup.positions[i + 3] + 1e-3 * random();
      }
      const scene = sceneOf([soup], [place(random, [0.3, -2, 1]), { primitive: 0 }]);
      const geometry = await GpuGeometry.create(resources, scene, pose(scene), options);
      const inputs = Array.from({ length: 6000 }, (_, i) => {
        const u = random();
        return [i % 200, u, (1 - u) * random(), 0, ...randomVector(random), i % 3 === 0 ? 0.999 : 0];
      });
      const body = `
        let surface = loadSurface(TrianglePoint(0u, u32(a.x), a.yz));
        let direction = normalize(b.xyz - b.w * surface.geometricNormal * dot(surface.geometricNormal, b.xyz));
        let hit = traceRay(Ray(offsetRayOrigin(surface, direction), direction, 1e30), CLOSEST_HIT);
        return array(vec4f(f32(isHit(hit) && hit.point.triangle == u32(a.x)), surface.rayOffset, a.xy));`;
      const results = await evaluate(resources, geometry, inputs, body);
      expect(results.filter(([isSelfHit]) => isSelfHit)).toEqual([]);
      const offsets = results.map(([, offset]) => offset).sort((a, b) => a - b);
      expect(offsets[offsets.length / 2]).toBeLessThan(1e-5 * size + 5e-7 * distance);
    });
  }
}

gpuTest('rays along the axes hit the edges and corners of a grid in a plane of the axes', async ({ resources }) => {
  const cells = Array.from({ length: 64 }, (_, i) => [i % 8, i >> 3]);
  const positions = Array.from({ length: 81 }, (_, i) => [i % 9, 0, Math.floor(i / 9)]);
  const indices = cells.flatMap(([x, z]) => [0, 9, 10, 10, 1, 0].map((offset) => 9 * z + x + offset));
  const geometry = await create(resources, sceneOf([primitiveOf(positions.flat(), indices)], [{ primitive: 0 }]));
  const rays = positions.flatMap(([x, , z]) => [1, -1].map((y) => ({ origin: [x, 2 * y, z], direction: [-0, -y, 0] })));
  expect((await trace(resources, geometry, rays)).map(({ hit }) => hit?.t)).toEqual(rays.map(() => 2));
});

gpuTest('rays that are not finite or have no length hit nothing', async ({ resources }) => {
  const geometry = await create(resources, sceneOf([sphere(4)], [{ primitive: 0 }]));
  const good = { origin: [0, 0, 0], direction: [1, 2, 3], tMax: 5 };
  const changes = [
    ...[Number.NaN, Infinity, -Infinity].flatMap((bad) => [{ origin: [0, bad, 0] }, { direction: [1, 1, bad] }]),
    { direction: [0, 0, 0] },
    ...[Number.NaN, 0, -1].map((tMax) => ({ tMax })),
  ];
  const [first, ...rest] = await trace(resources, geometry, [good, ...changes.map((bad) => ({ ...good, ...bad }))]);
  expect(first.isOccluded).toBe(true);
  expect(rest).toEqual(changes.map(() => ({ hit: undefined, isOccluded: false })));
});

gpuTest('triangles of no area, objects scaled to a point and empty scenes are never hit', async ({ resources }) => {
  const line = primitiveOf([0, 0, 0, 1, 0, 0, 2, 0, 0], [0, 1, 2, 0, 0, 1, 1, 1, 1]);
  const morphing = { ...line, morphTargets: [{ positions: new Float32Array(9) }] };
  const point = { primitive: 2, scale: [0, 0, 0] };
  const placed = [{ primitive: 0 }, { primitive: 1, morphWeights: [0] }, point, point];
  const rays = [0, 0.5, 1, 2].map((x) => ({ origin: [x, 1, 0], direction: [0, -1, 0] }));
  for (const scene of [sceneOf([line, morphing, sphere(3)], placed), sceneOf([], [])]) {
    for (const [, options] of STORAGE) {
      const results = await trace(resources, await create(resources, scene, options), rays);
      expect(results).toEqual(rays.map(() => ({ hit: undefined, isOccluded: false })));
    }
  }
});

gpuTest('the stack holds a ray through two deep trees, one inside the other', async ({ resources }) => {
  // Nested shells of eight make a chain with side branches, and a ray from the middle meets every box in it.
  const shells = Array.from({ length: 400 }, (_, i) => 1.7 ** (Math.floor(i / 8) - 25));
  const positions = shells.flatMap((size) => [3, -1, -1, -1, 3, -1, -1, -1, 3].map((value) => value * size));
  const placed = shells.map((size) => ({ primitive: 0, scale: [size, size, size] }));
  const scene = sceneOf([primitiveOf(positions, Array(1200).keys())], placed);
  const geometry = await create(resources, scene, { spareTriangles: 0 });
  geometry.setObjectMaterials(Array(400).fill(0), Array(400).fill(true));
  const body = `
    traceRay(Ray(vec3f(), a.xyz, 1e30), CLOSEST_HIT);
    return array(vec4f(f32(traversalVisits.y)));`;
  // Nothing passes the alpha test, so each instance and each of its triangles must be visited once.
  const results = await evaluate(resources, geometry, [[1, 1, 1]], body, { alphaTest: 'false' });
  expect(results[0][0]).toBe(400 + 400 * 400);
});
