import { expect, test } from 'vitest';
import { bestTier, supportedTiers } from '../../src/gpu/device.ts';
import { submit } from '../../src/gpu/recorder.ts';
import { describeLayers } from '../../src/inference/wgsl/describe-layers.ts';
import { fuseGraph } from '../../src/inference/wgsl/layers.ts';
import { createWgslNetworks } from '../../src/inference/wgsl/networks.ts';
import { parseGraph } from '../../src/model/parse-graph.ts';
import { gpuTest } from '../support/gpu.ts';
import { conv, maxPool, node, onnxFile, resize } from '../support/onnx.ts';
import { runNetwork } from '../support/tensor.ts';

const graphOf = (...nodes) => parseGraph('net.onnx', onnxFile(nodes));
const capacity = { width: 32, height: 32 };
const a = conv('x', 'a', [4, 4, 1]);
const join = (...inputs) => node('Concat', inputs, 'joined', { axis: 1 });

test.each([
  ['"y": each Relu', [node('Relu', ['x'], 'y')]],
  ['"b": each Relu', [a, node('Relu', ['a'], 'b'), node('Add', ['a', 'b'], 'y')]],
  ['"y": each MaxPool', [maxPool('x', 'y')]],
  ['"y": each DepthToSpace', [a, maxPool('a', 'b'), node('DepthToSpace', ['b'], 'y', { blocksize: 2 })]],
  ['"y": each Resize', [conv('x', 'b', [4, 4, 2]), maxPool('b', 'c'), resize('c', 'd'), resize('d', 'y')]],
  ['"y": each Add', [join('x', 'x'), node('Add', ['joined', 'joined'], 'y')]],
  ['at most 3 images', [join('x', 'x', 'x', 'x'), conv('joined', 'y', [16, 4, 1])]],
  ['"y": each output', [conv('x', 'b', [4, 4, 2]), resize('b', 'y')]],
])('refuses what it cannot fuse, with %s', (message, nodes) => {
  expect(() => fuseGraph(graphOf(...nodes))).toThrow(message);
});

gpuTest(
  'refuses a tier or size that it cannot run, and leaves nothing allocated',
  async ({ device, resources }) => {
    const create = (options) =>
      createWgslNetworks(resources, [graphOf(conv('x', 'y', [4, 4, 1]))], { tier: 'f32', capacity, ...options });
    await expect(create({ tier: 'f16' })).rejects.toThrow('shader-f16');
    await expect(create({ tier: 'matrix' })).rejects.toThrow('which this GPU lacks. Use f32.');
    await expect(create({ capacity: { width: 33, height: 32 } })).rejects.toThrow('33x32');
    await expect(create({ capacity: { width: 4096, height: 4096 } })).rejects.toThrow('needs 256 MiB');
    expect(resources.bytes).toBe(0);
    const [network] = await create();
    expect(() => submit(device, (recorder) => network.record(recorder, { width: 64, height: 32 }))).toThrow('64x32');
  },
  { minimal: true },
);

gpuTest('an overflow in f16 saturates, and does not become an infinity', async ({ device, resources }) => {
  const graph = graphOf(conv('x', 'y', [4, 1, 1], { weight: 1000 }));
  const [network] = await createWgslNetworks(resources, [graph], { tier: 'f16', capacity });
  const { y } = await runNetwork({ device, network, tier: 'f16' }, capacity, new Float32Array(4 * 32 * 32).fill(20));
  expect(new Set(y)).toEqual(new Set([65504]));
});

gpuTest('can make each layer a stage, under the label that describes it', async ({ resources }) => {
  const graph = graphOf(conv('x', 'a', [4, 8, 2]), conv('a', 'y', [8, 4, 1]));
  const labels = ['1: 2x2 4>8 at 1/2', '2: 1x1 8>4 at 1/2'];
  expect(describeLayers(graph)).toEqual(labels.map((label, i) => ({ label, flopsPerPixel: [64, 16][i] })));
  const [network] = await createWgslNetworks(resources, [graph], { tier: 'f32', capacity, layerStages: true });
  const calls = [];
  network.record({ stage: (name) => calls.push(name), dispatch: () => calls.push('dispatch') }, capacity);
  expect(calls).toEqual(labels.flatMap((label) => [label, 'dispatch']));
});

gpuTest('the matrix tier is chosen unless the adapter only emulates it', ({ device }) => {
  expect(supportedTiers(device)).toEqual(['f32', 'f16', 'matrix']);
  expect(bestTier(device)).toBe(device.adapterInfo.isFallbackAdapter ? 'f16' : 'matrix');
});
