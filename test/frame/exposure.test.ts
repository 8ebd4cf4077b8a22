import { expect } from 'vitest';
import { AutoExposure } from '../../src/frame/exposure.ts';
import { readBuffer } from '../../src/gpu/readback.ts';
import { gpuTest, stageHarness, textureOf } from '../support/gpu.ts';

const SIZE = { width: 70, height: 33 };
const grey = (value, alpha = 1) => [value, value, value, alpha];

async function meter(resources) {
  const { context, runFrame } = stageHarness(resources, SIZE);
  const exposure = await AutoExposure.create(context);
  const counts = textureOf(resources, SIZE, 'r32uint', () => 1);
  return async (texel, cut = true) => {
    const radiance = textureOf(resources, SIZE, 'rgba32float', texel);
    const { metering } = runFrame((frame) => exposure.record(frame, { radiance, counts }), { cut });
    return new Float32Array(await readBuffer(resources.device, metering))[0];
  };
}

gpuTest('any even light is brought to middle grey', async ({ resources }) => {
  const exposureOf = await meter(resources);
  for (const light of [1e-6, 1, 1e6]) expect(light * (await exposureOf(() => grey(light)))).toBeCloseTo(0.18, 3);
});

gpuTest('noise, empty space and transparency do not change the exposure', async ({ resources }) => {
  const exposureOf = await meter(resources);
  expect(await exposureOf((x) => grey(x % 2 ? 2 : 0))).toBeCloseTo(0.18, 3);
  expect(await exposureOf((x) => grey(x < 32 ? 1 : 0))).toBeCloseTo(0.18, 3);
  expect(await exposureOf((x) => (x < 21 ? grey(1) : grey(0, 0)))).toBeCloseTo(0.18, 3);
  expect(await exposureOf(() => grey(0))).toBe(1);
});

gpuTest('exposure adapts a tenth of the way a frame, and lags two stops at most', async ({ resources }) => {
  const exposureOf = await meter(resources);
  await exposureOf(() => grey(1));
  expect(await exposureOf(() => grey(2), false)).toBeCloseTo(0.18 * 2 ** -0.1, 4);
  expect(await exposureOf(() => grey(100), false)).toBeCloseTo(4 * 0.0018, 5);
});
