import { expect } from 'vitest';
import { parseModel } from '../../../src/model/model.ts';
import { loadModelFolder } from '../../../src/node/model-folder.ts';
import { gpuTest, seededRandom } from '../../support/gpu.ts';
import { conv, onnxFile } from '../../support/onnx.ts';
import { neuralHost } from './harness.ts';

const SIZE = { width: 29, height: 21 };
const COLOR = [0.3, 0.6, 1.2, 0.5];
const WALL = {
  albedo: () => [0.5, 0.5, 0.5, 0],
  normal: () => [0, 0, 1, 0],
  motion: () => [0, 0, 2, 2],
  radiance: () => COLOR,
  counts: () => 4,
};

async function open(resources, size = SIZE) {
  return neuralHost(resources, size, { model: await loadModelFolder('fast'), tier: 'f16', adaptive: true });
}

function expectColor({ image }, tolerance = 0.003) {
  expect(Math.max(...image.map((value, i) => Math.abs(value / COLOR[i % 4] - 1)))).toBeLessThan(tolerance);
}

gpuTest('a constant image stays constant, borders included, as it moves and changes scale', async ({ resources }) => {
  const step = await open(resources);
  for (const size of [SIZE, SIZE, { width: 15, height: 11 }, SIZE]) {
    expectColor(await step({ ...WALL, motion: () => [0.04, -0.03, 2, 2] }, { size }));
  }
});

/** Box kernels, and a history weight within 1e-6 of 1: the worst case for drift, and quick to run. */
function modelThatOnlyRemembers() {
  const sampler = onnxFile([conv('x', 'logits', [16, 1, 1])], { shape: [1, 16, 'h', 'w'], outputs: ['logits'] });
  const nodes = [
    conv('x', 'full', [24, 55, 1], { weight: 10 }),
    conv('x', 'half', [24, 26, 2], { weight: 0 }),
    conv('half', 'quarter', [26, 26, 2], { weight: 0 }),
  ];
  const denoiser = onnxFile(nodes, { shape: [1, 24, 'h', 'w'], outputs: ['full', 'half', 'quarter'] });
  const card = Buffer.from('{ "formatVersion": 1, "featureVersion": 1 }');
  const files = { 'model.json': card, 'sampler.onnx': sampler, 'denoiser.onnx': denoiser };
  return parseModel('remembers', async (name) => files[name]);
}

gpuTest('a still image drifts under 1% in 1,000 frames', async ({ resources }) => {
  const options = { model: await modelThatOnlyRemembers(), tier: 'f16', adaptive: false };
  const step = await neuralHost(resources, { width: 4, height: 4 }, options);
  for (let frame = 1; frame < 1000; frame++) await step(WALL);
  expectColor(await step(WALL), 0.01);
});

gpuTest('an empty pixel is unknown, not black: it takes coarser scales, then the history', async ({ resources }) => {
  const step = await open(resources);
  const radiance = (x, y) => (x % 8 === 0 && y % 8 === 0 ? COLOR : [0, 0, 0, 0]);
  expectColor(await step({ ...WALL, radiance, counts: (x, y) => Number(radiance(x, y) === COLOR) }));
  expectColor(await step({ ...WALL, radiance, counts: () => 0 }));
});

gpuTest('NaN and infinite samples or guides reach neither neighbours, exposure nor history', async ({ resources }) => {
  const step = await open(resources);
  const { exposure } = await step(WALL);
  const poisoned = (clean, column) => (x, y) =>
    x === column && y % 5 === 0 ? Array(4).fill([Number.NaN, Infinity, -Infinity][y % 3]) : clean();
  const frames = [
    { radiance: poisoned(WALL.radiance, 3) },
    { normal: poisoned(WALL.normal, 9), motion: poisoned(WALL.motion, 20) },
    {},
  ];
  for (const images of frames) {
    const result = await step({ ...WALL, ...images });
    expectColor(result);
    expect(result.exposure / exposure).toBeCloseTo(1, 3);
  }
});

gpuTest("the result does not depend on the scene's brightness or units (seed 5)", async ({ resources }) => {
  const render = async (brightness, metres) => {
    const step = await open(resources);
    const random = seededRandom(5);
    const depth = (x) => Math.log2(1 + metres * (x < 12 ? 2 : 5));
    const images = {
      ...WALL,
      motion: (x) => [0.01, 0, depth(x), depth(x)],
      radiance: (x) => [...Array(3).fill(brightness * (x < 12 ? 1 : 3) * (0.5 + random())), 1],
    };
    await step(images);
    return (await step(images)).image.filter((_, i) => i % 4 === 0).map((value) => value / brightness);
  };
  const plain = await render(1, 1);
  for (const scale of [1e-3, 1e3]) {
    const scaled = await render(scale, scale);
    expect(Math.max(...scaled.map((value, i) => Math.abs(value / plain[i] - 1)))).toBeLessThan(0.01);
  }
});
