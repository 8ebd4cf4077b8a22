import { expect, onTestFinished } from 'vitest';
import { parseGraph } from '../../../src/model/parse-graph.ts';
import { loadModelFolder } from '../../../src/node/model-folder.ts';
import { gpuTest } from '../../support/gpu.ts';
import { conv, maxPool, node, onnxFile, resize } from '../../support/onnx.ts';
import { neuralHost } from './harness.ts';

const SIZE = { width: 30, height: 200 };
const IMAGES = {
  albedo: (x, y) => [x / 30, y / 200, 0.5, 0],
  normal: () => [0, 0.6, 0.8, 0],
  motion: (x) => [0.01, 0.02, 2 + x / 96, 2 + x / 96],
  radiance: (x, y) => [1 + Math.sin(x * y), 1 + Math.cos(x + y), 1, 1],
  counts: (x, y) => (x + y) % 5,
};

/** The second frame, so that the history's kernel and the recurrent state count too. It is smaller than the first. */
async function render(resources, model, tier = 'f32') {
  const step = await neuralHost(resources, SIZE, { model, tier, adaptive: true });
  await step(IMAGES);
  const { image, placed } = await step(IMAGES, { size: { ...SIZE, height: 150 } });
  return Float32Array.of(...image, ...placed);
}

gpuTest('a head fused into the filter gives the image that the whole network gives', async ({ resources }) => {
  const model = await loadModelFolder('fast');
  const { outputs } = model.denoiser;
  // A head stays in the network when its features are an output too.
  const whole = { ...model, denoiser: { ...model.denoiser, outputs: { ...outputs, kept: outputs.full.inputs[0] } } };
  const [fusedScope, wholeScope] = [resources.child(), resources.child()];
  const expected = await render(wholeScope, whole);
  const errors = (await render(fusedScope, model)).map((value, i) => Math.abs(value - expected[i]));
  expect(Math.max(...errors)).toBeLessThan(5e-3);
  expect(fusedScope.bytes).toBeLessThan(wholeScope.bytes);
});

/** Small enough for emulated matrices, with pooling, upsampling and a concatenation. */
function tinyModel() {
  const graphOf = (channels, outputs, ...nodes) =>
    parseGraph('tiny.onnx', onnxFile(nodes, { shape: [1, channels, 'height', 'width'], outputs }));
  const weight = 0.01;
  const denoiser = graphOf(
    24,
    ['full', 'half', 'quarter'],
    conv('x', 'a', [24, 8, 3], { weight }),
    maxPool('a', 'b'),
    conv('b', 'half', [8, 26, 1], { weight }),
    maxPool('half', 'c'),
    conv('c', 'quarter', [26, 26, 1], { weight }),
    resize('b', 'd'),
    node('Concat', ['d', 'a'], 'e', { axis: 1 }),
    conv('e', 'f', [16, 8, 3], { weight }),
    node('Relu', ['f'], 'g'),
    conv('g', 'full', [8, 55, 1], { weight }),
  );
  return { sampler: graphOf(16, ['logits'], conv('x', 'logits', [16, 1, 1], { weight })), denoiser };
}

// A binding of 128 MiB holds 4 planes at 1080p in f32, and 8 in f16. Here the halos of a band need room too.
for (const [name, tier, planes] of [
  ['fast', 'f32', 2.8],
  ['large', 'f32', 8],
  ['a tiny model', 'matrix', 3],
] as const) {
  gpuTest(
    `${name} in ${tier} gives the same bits in bands, where a binding holds ${planes} planes`,
    async ({ device, resources }) => {
      const model = tier === 'matrix' ? tinyModel() : await loadModelFolder(name);
      const expected = await render(resources.child(), model, tier);
      const planeBytes = 32 * 224 * (tier === 'f32' ? 16 : 8);
      const { limits } = device;
      const lowered = (_, name) => (name === 'maxStorageBufferBindingSize' ? planes * planeBytes : limits[name]);
      Object.defineProperty(device, 'limits', { value: new Proxy({}, { get: lowered }), configurable: true });
      onTestFinished(() => void Object.defineProperty(device, 'limits', { value: limits }));
      const actual = await render(resources.child(), model, tier);
      expect(actual.findIndex((value, i) => value !== expected[i])).toBe(-1);
    },
  );
}
