import { expect, onTestFinished } from 'vitest';
import { loadModelFolder } from '../../../src/node/model-folder.ts';
import { gpuTest } from '../../support/gpu.ts';
import { neuralHost } from './harness.ts';

const SIZE = { width: 96, height: 64 };
const IMAGES = {
  albedo: (x, y) => [x / 96, y / 64, 0.5, 0],
  normal: () => [0, 0.6, 0.8, 0],
  motion: (x) => [0.01, 0, 2 + x / 96, 2 + x / 96],
  radiance: (x, y) => [1 + Math.sin(x * y), 1 + Math.cos(x + y), 1, 1],
  counts: (x, y) => (x + y) % 5,
};

/** The second frame, so that the history's kernel and the recurrent state count too. */
async function render(resources, model) {
  const step = await neuralHost(resources, SIZE, { model, tier: 'f32', adaptive: true });
  await step(IMAGES);
  return (await step(IMAGES)).image;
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

gpuTest('fast runs unchanged where a binding holds 16 channels, as at 1080p in f32', async ({ device, resources }) => {
  const model = await loadModelFolder('fast');
  const expected = await render(resources, model);
  const { maxBufferSize, maxTextureDimension2D } = device.limits;
  const value = { maxBufferSize, maxTextureDimension2D, maxStorageBufferBindingSize: SIZE.width * SIZE.height * 64 };
  Object.defineProperty(device, 'limits', { value, configurable: true });
  onTestFinished(() => delete device.limits);
  expect(await render(resources, model)).toEqual(expected);
});
