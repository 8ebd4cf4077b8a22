import { join } from 'node:path';
import { expect } from 'vitest';
import { loadSceneFile } from '../../../src/node/scene-file.ts';
import { sceneCamera } from '../../../src/scene/camera.ts';
import { poseScene } from '../../../src/scene/pose.ts';
import { GpuGeometry } from '../../../src/tracer/geometry/geometry.ts';
import { gpuTest, seededRandom } from '../../support/gpu.ts';
import { evaluate, randomVector, sceneOf, sphere } from './fixtures.ts';

const copies = (count) => Array.from({ length: count }, (_, i) => ({ primitive: 0, translation: [3 * i, 0, 0] }));

gpuTest('instances past the spare triangles share one tree', async ({ resources }) => {
  const scene = sceneOf([sphere(32)], copies(5000));
  const geometry = await GpuGeometry.create(resources, scene, poseScene(scene));
  expect(geometry.constants.hasInstances).toBe(true);
  expect(resources.bytes).toBeLessThan(2 * 2 ** 20);
});

gpuTest(
  'a scene past the buffer limit is refused by name, and leaves nothing allocated',
  async ({ resources }) => {
    const scene = sceneOf([sphere(32)], copies(5000));
    const creation = GpuGeometry.create(resources, scene, poseScene(scene), { spareTriangles: Infinity });
    await expect(creation).rejects.toThrow(/list of triangles needs \d+ MiB, and this GPU allows 128 MiB/);
    expect(resources.bytes).toBe(0);
  },
  { minimal: true },
);

gpuTest('building reports progress that only grows, and can be aborted', async ({ resources }) => {
  const scene = sceneOf([sphere(32)], copies(8));
  const controller = new AbortController();
  const aborting = { signal: controller.signal, onProgress: () => controller.abort(new Error('stopped')) };
  await expect(GpuGeometry.create(resources, scene, poseScene(scene), aborting)).rejects.toThrow('stopped');
  expect(resources.bytes).toBe(0);

  const reports = [];
  await GpuGeometry.create(resources, scene, poseScene(scene), { onProgress: (report) => reports.push(report) });
  const fractions = reports.filter(({ step }) => step === reports[0].step).map(({ fraction }) => fraction);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect([fractions[0], fractions.at(-1)]).toEqual([0, 1]);
});

const corpus = process.env.STEADYLIGHT_CORPUS;
for (const [name, mostNodes] of corpus ? Object.entries({ kitchen: 8, 'white-room': 10.3 }) : []) {
  gpuTest(`a bounce in ${name} tests under ${mostNodes} nodes and 5 leaves, seed 1`, async ({ resources }) => {
    const scene = await loadSceneFile(join(corpus, 'scenes', `${name}.glb`));
    const geometry = await GpuGeometry.create(resources, scene, poseScene(scene));
    const eye = sceneCamera(scene, geometry.pose, 0).worldFromView.subarray(12, 15);
    const random = seededRandom(1);
    const inputs = Array.from({ length: 4096 }, () => [...randomVector(random), 0, ...randomVector(random)]);
    const body = `
      let hit = traceRay(Ray(vec3f(${eye}), a.xyz, 1e30), CLOSEST_HIT);
      if (!isHit(hit)) { return array(vec4f()); }
      let surface = loadSurface(hit.point);
      let direction = faceForward(surface.geometricNormal, a.xyz, surface.geometricNormal) + normalize(b.xyz);
      traversalVisits = vec2u();
      traceRay(Ray(offsetRayOrigin(surface, direction), direction, 1e30), CLOSEST_HIT);
      return array(vec4f(vec2f(traversalVisits), 1.0, 0.0));`;
    const results = await evaluate(resources, geometry, inputs, body);
    const [nodes, leaves, rays] = [0, 1, 2].map((i) => results.reduce((sum, result) => sum + result[i], 0));
    expect(nodes / rays).toBeLessThan(mostNodes);
    expect(leaves / rays).toBeLessThan(5);
  });
}
