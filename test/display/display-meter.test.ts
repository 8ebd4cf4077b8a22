import { expect } from 'vitest';
import { DisplayMeter } from '../../src/display/display-meter.ts';
import { readBuffer } from '../../src/gpu/readback.ts';
import { gpuTest, stageHarness, textureOf } from '../support/gpu.ts';

/** Ten tiles across, and a part of a second row. */
const SIZE = { width: 160, height: 19 };
const GROUND_ID = 2 ** 32 - 1;

const surface = (light, albedo = 1) => ({ radiance: light * albedo, albedo, id: 1, normal: 1 });
const background = (radiance, alpha = 1) => ({ radiance, alpha, albedo: 1, id: 0, normal: 0 });

/** Gives the exposure of a frame whose column x shows `seenAt(x)`. */
async function meter(resources) {
  const { context, runFrame } = stageHarness(resources, SIZE);
  const stage = await DisplayMeter.create(context);
  return async (seenAt, cut = true) => {
    const image = (format, texel) => textureOf(resources, SIZE, format, (x) => texel(seenAt(x)));
    const samples = {
      radiance: image('rgba32float', ({ radiance, alpha = 1 }) => [radiance, radiance, radiance, alpha]),
      counts: image('r32uint', () => 1),
    };
    const guides = {
      albedo: image('rgba16float', ({ albedo }) => [albedo, albedo, albedo, 0]),
      normal: image('rgba16float', ({ normal }) => [0, normal, 0, 0]),
      objectId: image('r32uint', ({ id }) => id),
    };
    const metering = runFrame((frame) => stage.record(frame, samples, guides), { cut });
    return new Float32Array(await readBuffer(resources.device, metering))[0];
  };
}

/** The histogram's bins are a twelfth of a stop wide. */
const expectNear = (value, expected) => expect(Math.abs(Math.log2(value / expected))).toBeLessThan(0.05);

gpuTest('white and black models get the same exposure before a light backdrop, in any units', async ({ resources }) => {
  const exposureOf = await meter(resources);
  for (const light of [1e-5, 1, 3e4]) {
    const ground = { ...background(0.5 * light), id: GROUND_ID, normal: 1 };
    for (const albedo of [0.04, 0.9]) {
      for (const behind of [background(0.5 * light), background(9 * light), ground]) {
        expectNear(light * (await exposureOf((x) => (x < 40 ? surface(light, albedo) : behind))), 0.8);
      }
    }
  }
});

gpuTest('a dim picture is lifted, but white is not burnt out and black stays dark', async ({ resources }) => {
  const exposureOf = await meter(resources);
  const before = (backdrop, albedo) => exposureOf((x) => (x < 32 ? surface(1, albedo) : backdrop));
  for (const backdrop of [background(0.01), background(0), background(0, 0)]) {
    expectNear(await before(backdrop, 0.9), 0.8);
  }
  // A bronze lamp that outshines its backdrop.
  expectNear(0.2 * (await before(background(0.01), 0.2)), 0.7);
  // A room whose well-lit part is dark wood, and whose walls are in the shade.
  expectNear(0.08 * (await exposureOf((x) => (x < 96 ? surface(0.1, 0.8) : surface(0.8, 0.1)))), 0.22);
  // Dark foliage all over is brought to the mid-tones, and black only to a dark grey.
  expectNear(0.12 * (await exposureOf(() => surface(1, 0.12))), 0.22);
  expectNear(0.02 * (await exposureOf(() => surface(1, 0.02))), 0.044);
});

gpuTest('neither deep shadow, a lamp nor bad pixels decide the exposure', async ({ resources }) => {
  const exposureOf = await meter(resources);
  expectNear(await exposureOf((x) => surface(x < 80 ? 1e-4 : x < 144 ? 1 : 1e3)), 0.8);
  expectNear(await exposureOf((x) => surface([1, Number.NaN, Infinity][x % 3])), 0.8);
});

gpuTest('a background alone is middle grey, and a black frame keeps the exposure', async ({ resources }) => {
  const exposureOf = await meter(resources);
  expect(await exposureOf(() => background(0))).toBe(1);
  expectNear(await exposureOf(() => background(2)), 0.11);
  expectNear(await exposureOf(() => background(0), false), 0.11);
});

gpuTest('exposure adapts a tenth of the way a frame', async ({ resources }) => {
  const exposureOf = await meter(resources);
  await exposureOf(() => surface(1));
  expectNear(await exposureOf(() => surface(2 ** 10), false), 0.4);
});
