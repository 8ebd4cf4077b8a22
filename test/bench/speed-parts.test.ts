import { Vector3 } from 'three/webgpu';
import { afterEach, describe, expect, test, vi } from 'vitest';
import copyShader from '../../shaders/bench/speed/copy.wgsl';
import { Clock } from '../../src/bench/speed/clock.ts';
import { DeviceAudit } from '../../src/bench/speed/device-audit.ts';
import { summarise } from '../../src/bench/speed/summary.ts';
import { threeCamera, threeScene } from '../../src/bench/speed/three-scene.ts';
import { compileKernel } from '../../src/gpu/kernel.ts';
import { Recorder } from '../../src/gpu/recorder.ts';
import { Resources } from '../../src/gpu/resources.ts';
import { spreadOf } from '../../src/metrics/spread.ts';
import { createNodeDevice } from '../../src/node/device.ts';
import { BUILTIN_SCENES } from '../../src/scene/builtin/index.ts';
import { lookAt } from '../../src/scene/camera.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { worldPositions } from '../../src/scene/posed-vertices.ts';

afterEach(() => vi.restoreAllMocks());

test('a spread has the median of an odd or an even count', () => {
  expect(spreadOf([10, 2, 9])).toEqual({ median: 9, min: 2, max: 10, count: 3 });
  expect(spreadOf([10, 2, 9, 3]).median).toBe(6);
});

test('the clock times until the GPU is idle, and leaves out the warm-up and the counting', async () => {
  let [now, queuedMs, steps] = [0, 0, 0];
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const onSubmittedWorkDone = async () => {
    now += queuedMs;
    queuedMs = 0;
  };
  const times = await new Clock({ queue: { onSubmittedWorkDone } }, { repeats: 4, seconds: 0.2 }).timeQueues({
    step() {
      now += 1;
      queuedMs += steps++ === 0 ? 5000 : 9;
    },
    async completed() {
      now += 700;
      return 30 * steps;
    },
  });
  expect(times).toEqual({
    wallMs: { median: 10, min: 10, max: 10, count: 4 },
    cpuMs: { median: 1, min: 1, max: 1, count: 20 },
    perSecond: { median: 3000, min: 3000, max: 3000, count: 4 },
  });
});

test('the audit counts allocations, and each bound range once a stage', async () => {
  const device = await createNodeDevice();
  const audit = new DeviceAudit(device);
  const resources = new Resources(device);
  const [source, whole] = [resources.buffer('source', 1024), resources.buffer('copy', 4096)];
  expect(audit.allocations).toBe(2);
  const kernel = await compileKernel(device, copyShader, { constants: { THREADS: 16 } });
  const part = { buffer: whole, offset: 256, size: 512 };
  const frame = () => {
    // Only timed stages get a pass each.
    const recorder = new Recorder(device.createCommandEncoder(), { passWrites: () => undefined });
    recorder.stage('twice');
    for (const _ of [1, 2]) recorder.dispatch(kernel, { source, copy: whole }, 1);
    recorder.stage('part');
    recorder.dispatch(kernel, { source, copy: part }, 1);
    device.queue.submit([recorder.flush().finish()]);
  };
  expect(audit.boundBytes(frame)).toEqual({ twice: 1024 + 4096, part: 1024 + 512 });
  const before = audit.allocations;
  frame();
  expect(audit.allocations).toBe(before);
  device.destroy();
});

describe('the summary', () => {
  const figures = (rows) => summarise({ networks: [], tracers: [], frames: [], startup: [], ...rows });
  const ratios = (rows) => figures(rows).flatMap(({ value, unit }) => (unit ? [] : value));
  const network = (engine, tier, flop, median) => ({ model: 'small', engine, tier, flop, wallMs: { median } });
  const pair = (engine, tier, ms) => [network(engine, tier, 1e9, 1), network(engine, tier, 9e9, ms - 1)];

  test("compares both networks together, and with oidn-web's best rate", () => {
    const oidn = [network('oidn-web', 'f16', 4e9, 4), network('oidn-web', 'f16', 4e9, 8)];
    const peers = [...pair('onnxruntime-web', 'f16', 20), ...pair('tfjs', 'f32', 16), ...oidn];
    expect(ratios({ networks: [...pair('wgsl', 'f16', 4), ...pair('wgsl', 'f32', 8), ...peers] })).toEqual([
      5, 4, 2, 2.5,
    ]);
  });

  test('gives no ratio for a peer that ran one network or none', () => {
    expect(ratios({ networks: [...pair('wgsl', 'f16', 4), network('tfjs', 'f32', 1e9, 50)] })).toEqual([]);
  });

  test("compares a tracer with the peer's best variant on the same scene", () => {
    const row = (scene, tracer, median) => ({ scene, tracer, pathsPerSecond: { median } });
    const peer = 'three-gpu-pathtracer';
    const tracers = [row('a', 'steadylight', 12), row('a', peer, 2), row('a', peer, 4), row('b', 'steadylight', 9)];
    expect(ratios({ tracers })).toEqual([3]);
  });

  test('holds the slowest scene against the aim for its size and bounces', () => {
    const size = { width: 1280, height: 720 };
    const row = (scene, bounces, median, cpu) => ({
      section: 'frames',
      model: 'fast',
      size,
      scene,
      bounces,
      wallMs: { median },
      cpuMs: { median: cpu },
      allocations: 1,
    });
    expect(figures({ frames: [row('a', 4, 9, 0.7), row('b', 4, 17, 0.5), row('a', 6, 11, 0.6)] })).toMatchObject([
      { name: expect.stringMatching(/4 bounces.*2 scenes, b/), value: 17, most: 16.6 },
      { value: 11, most: undefined },
      { name: expect.stringMatching(/CPU.*: a,/), value: 0.7, most: 1 },
      { value: 3, most: 0 },
    ]);
  });

  test('finds the worst growth from one size to the next', () => {
    const row = (width, median, viewBytes) => ({
      section: 'sizes',
      size: { width, height: 1 },
      wallMs: { median },
      viewBytes,
    });
    expect(ratios({ frames: [row(4, 6, 30), row(1, 2, 10), row(2, 2, 20)] })).toEqual([1.5, 1]);
  });
});

describe("the peer's copy of a scene", () => {
  test('has every vertex where ours is', async () => {
    const scene = await BUILTIN_SCENES.cornell();
    const root = threeScene(scene, { radiance: [1, 1, 1] });
    root.updateMatrixWorld(true);
    const meshes = root.children.filter(({ isMesh }) => isMesh);
    expect(meshes).toHaveLength(scene.objects.length);
    for (const [i, { geometry, matrixWorld }] of meshes.entries()) {
      const theirs = geometry.attributes.position.clone().applyMatrix4(matrixWorld).array;
      const ours = worldPositions(scene, poseScene(scene), scene.objects[i]);
      expect(Math.max(...ours.map((value, at) => Math.abs(value - theirs[at])))).toBeLessThan(1e-5);
    }
  });

  test('is seen through the same frustum', () => {
    const camera = threeCamera(lookAt([5, 0, 0], [0, 0, 0], { type: 'perspective', yFovRadians: Math.PI / 2 }), 2);
    camera.updateMatrixWorld();
    const { x, y } = new Vector3(0, 5, -10).project(camera);
    expect([x, y]).toEqual([expect.closeTo(1, 5), expect.closeTo(1, 5)]);
  });
});
