import { expect, vi } from 'vitest';
import { mat4 } from 'wgpu-matrix';
import { readBuffer, readImage } from '../../src/gpu/readback.ts';
import { Resources } from '../../src/gpu/resources.ts';
import { libraryTier, prepareGraph } from '../../src/inference/library/prepare-graph.ts';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { onnx } from '../../src/node/onnx.ts';
import { tfjs } from '../../src/node/tfjs.ts';
import { checkSettings } from '../../src/pipeline/settings.ts';
import { defaultViewpoint, orbit } from '../../src/scene/camera.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { gpuTest, testDevice } from '../support/gpu.ts';
import { openRenderer, SIZE } from './harness.ts';
import { openDenoiser } from './host.ts';

const SMALLEST = { width: 32, height: 32 };

function shotAt({ scene }, k) {
  const viewpoint = defaultViewpoint(scene, poseScene(scene), SIZE.width / SIZE.height);
  return { camera: orbit(viewpoint, 0.02 * k).camera, animation: 0, time: 0.1 * k };
}

async function renderFrames(renderer, ...numbers) {
  for (const k of numbers) await renderer.renderAsync(shotAt(renderer, k));
  return (await renderer.readImage()).data;
}

function relativeError(actual, expected) {
  const sum = (values) => values.reduce((a, b) => a + Math.abs(b), 0);
  return sum(actual.map((value, i) => value - expected[i])) / sum(expected);
}

/** `backend`, with `beforeRun(graph)` called before each run in a frame. */
function watched(backend, beforeRun) {
  return {
    ...backend,
    async compile(resources, bound) {
      const run = await backend.compile(resources, bound);
      let runs = 0;
      return async (size) => {
        if (runs++ > 0) await beforeRun(bound.graph);
        return run(size);
      };
    },
  };
}

for (const backend of [onnx, tfjs]) {
  gpuTest(`the denoiser alone on ${backend.name} matches the built-in engine`, async (gpu) => {
    const renderer = await openRenderer(gpu, { tier: 'f32', sampling: 'uniform' });
    const denoiser = await openDenoiser(gpu, { backend, size: SIZE, tier: 'f32', depthKind: 'in-motion' });
    for (const k of [0, 1]) {
      const expected = await renderFrames(renderer, k);
      const { guides, samples, camera } = renderer.frame;
      const { albedo, normal, motion } = guides;
      await denoiser.beginAsync({
        albedo,
        normal,
        motion,
        camera: { viewFromWorld: mat4.inverse(camera.worldFromView) },
      });
      const image = await denoiser.denoiseAsync({ radiance: samples.radiance });
      denoiser.commit();
      expect(relativeError((await readImage(gpu.device, image)).data, expected)).toBeLessThan(0.003);
    }
  });

  gpuTest(`frames through ${backend.name} match the built-in engine's`, async (gpu) => {
    const renderer = await openRenderer(gpu, { tier: 'f32' });
    const imagesOn = async (chosen) => {
      await renderer.configure({ backend: chosen, sampling: 'uniform' });
      const recurrent = await renderFrames(renderer, 0, 1, 2);
      await renderer.configure({ sampling: 'adaptive' });
      const adaptive = [];
      for (const k of [0, 1, 2, 3]) {
        renderer.invalidate();
        adaptive.push(await renderFrames(renderer, k));
      }
      return { recurrent, adaptive };
    };
    const expected = await imagesOn('wgsl');
    const actual = await imagesOn(backend);
    expect(relativeError(actual.recurrent, expected.recurrent)).toBeLessThan(1e-4);
    // Now and then a logit's last bit puts it in another bin of the budget, and that frame traces other paths.
    const errors = actual.adaptive.map((image, k) => relativeError(image, expected.adaptive[k]));
    expect(errors.filter((error) => error < 1e-4).length, errors.join()).toBeGreaterThanOrEqual(2);
  });

  gpuTest(`a steady frame on ${backend.name} allocates and reads back nothing, in one task`, async (gpu) => {
    const renderer = await openRenderer(gpu, { backend });
    await renderFrames(renderer, 0, 1);
    const createBuffer = vi.spyOn(gpu.device, 'createBuffer');
    const mapAsync = vi.spyOn(GPUBuffer.prototype, 'mapAsync');
    const setPipeline = vi.spyOn(GPUComputePassEncoder.prototype, 'setPipeline');
    const nextTask = vi.fn();
    setImmediate(nextTask);
    const { times } = await renderer.renderAsync(shotAt(renderer, 2));
    const seen = { allocated: createBuffer.mock.calls, mapped: mapAsync.mock.contexts.map(({ label }) => label) };
    expect(nextTask).not.toHaveBeenCalled();
    expect(seen).toEqual({ allocated: [], mapped: ['timestamp readback'] });
    const labels = setPipeline.mock.calls.map(([{ label }]) => label).join();
    // ONNX Runtime inserts these wherever the written model's layout is not its own.
    if (backend === onnx) expect(labels).not.toContain('Transpose');
    vi.restoreAllMocks();
    expect((await times).stagesMs.denoiser).toBeGreaterThan(0);
  });
}

for (const width of [2048, 2080]) {
  gpuTest(`onnx upsamples an image ${width} pixels wide exactly in f16`, async ({ device, resources }) => {
    const input = { op: 'Input', name: 'input', inputs: [], channels: 4, level: 0 };
    const pooled = { ...input, op: 'MaxPool', inputs: [input], level: 1 };
    const result = { ...input, op: 'Resize', inputs: [pooled] };
    const graph = { name: 'upsampling', input, nodes: [pooled, result], outputs: { result } };
    const capacity = { width, height: 32 };
    const prepared = await prepareGraph(onnx, resources, graph, { tier: 'f16', capacity });
    const blocks = Float16Array.from({ length: 4 * width * 32 }, (_, i) => ((i >> 2) % width) >> 1);
    device.queue.writeBuffer(prepared.input, 0, blocks.buffer);
    await prepared.run(capacity);
    expect(Buffer.from(await readBuffer(device, prepared.outputs.result)).equals(Buffer.from(blocks.buffer))).toBe(
      true,
    );
  });
}

gpuTest('a frame that is refused, or fails in either network, leaves later frames bit-identical', async (gpu) => {
  let failing = 'neither';
  const backend = watched(tfjs, ({ name }) => name.includes(failing) && Promise.reject(new Error('stopped')));
  const renderer = await openRenderer(gpu, { backend });
  const expected = await renderFrames(renderer, 0, 1, 2);
  renderer.invalidate();
  await renderFrames(renderer, 0, 1);
  expect(() => renderer.render(shotAt(renderer, 7))).toThrow(/tfjs .* Await renderAsync/);
  for (failing of ['sampler', 'denoiser']) {
    await expect(renderFrames(renderer, 8)).rejects.toThrow(new RegExp(`tfjs .* failed on ${failing}.*stopped`));
  }
  failing = 'neither';
  expect(await renderFrames(renderer, 2)).toEqual(expected);
});

gpuTest('while a frame is being submitted, other frames are refused and new settings wait', async (gpu) => {
  const { promise: gate, resolve: release } = Promise.withResolvers();
  const renderer = await openRenderer(gpu, { backend: watched(tfjs, () => gate) });
  const view = await renderer.createView({ method: 'accumulate' });
  const frame = renderer.renderAsync(shotAt(renderer, 0));
  const configured = renderer.configure({ method: 'accumulate' });
  await expect(renderFrames(renderer, 1)).rejects.toThrow('still being submitted');
  expect(() => view.render(shotAt(view, 1))).toThrow('still being submitted');
  expect(() => renderer.invalidate()).toThrow('still being submitted');
  await renderer.createView({ method: 'accumulate' });
  await gpu.device.queue.onSubmittedWorkDone();
  expect(renderer.settings.method).toBe('neural');
  release();
  await Promise.all([frame, configured]);
  expect(renderer.settings.method).toBe('accumulate');
});

gpuTest('what a library or the device cannot run is refused, with the remedy', async ({ device, resources }) => {
  const minimal = await testDevice({ minimal: true });
  const { sampler, denoiser } = await loadModelFolder('fast');
  expect([libraryTier(onnx, device), libraryTier(onnx, minimal), libraryTier(tfjs, device)]).toEqual([
    'f16',
    'f32',
    'f32',
  ]);
  expect(() => libraryTier(onnx, minimal, 'f16')).toThrow('no f16 tier on a GPU without shader-f16. Use f32.');
  expect(() => libraryTier(onnx, device, 'matrix')).toThrow('no matrix tier. Use f16 or f32.');
  await expect(openRenderer({ device }, { backend: tfjs, tier: 'f16' })).rejects.toThrow('no f16 tier. Use f32.');
  expect(() => checkSettings({ backend: 'onnx' })).toThrow(`import from 'steadylight/onnx'`);

  const huge = { capacity: { width: 3840, height: 2176 } };
  await expect(prepareGraph(tfjs, resources, sampler, huge)).rejects.toThrow(/limit of \d+ pixels. Use a smaller/);
  const limited = new Resources(minimal);
  const fullHd = { capacity: { width: 1920, height: 1088 } };
  await expect(prepareGraph(tfjs, limited, denoiser, fullHd)).rejects.toThrow('447 MiB, and this GPU allows 128 MiB');

  await prepareGraph(onnx, resources, sampler, { capacity: SMALLEST });
  await expect(prepareGraph(onnx, limited, sampler, { capacity: SMALLEST })).rejects.toThrow('another GPU device');
  expect(limited.bytes).toBe(0);
});
