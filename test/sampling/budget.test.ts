import { expect } from 'vitest';
import { readImage } from '../../src/gpu/readback.ts';
import { createTensor, paddedSize } from '../../src/inference/network.ts';
import { countLimits, SoftmaxBudget } from '../../src/sampling/softmax-budget.ts';
import { UniformBudget } from '../../src/sampling/uniform-budget.ts';
import { gpuTest, seededRandom, stageHarness } from '../support/gpu.ts';

const CAPACITY = { width: 257, height: 89 };
const SIZES = [{ width: 1, height: 1 }, { width: 3, height: 50 }, CAPACITY];
const sum = (values) => values.reduce((total, value) => total + value, 0);

async function softmaxCounts(resources, capacity = CAPACITY) {
  const { context, runFrame } = stageHarness(resources, capacity);
  const budget = await SoftmaxBudget.create(context, 'f32');
  return async (size, spp, logitAt) => {
    const { width, height } = paddedSize(size);
    const values = new Float32Array(4 * width * height);
    for (let i = 0; i < width * height; i++) values[4 * i] = logitAt(i % width, Math.floor(i / width));
    const rows = { first: 0, end: height };
    const logits = createTensor(resources, { channels: 1, level: 0 }, resources.upload('logits', values), rows);
    const { counts } = runFrame((frame) => budget.record(frame, logits, spp), { size });
    return (await readImage(resources.device, counts, size)).data;
  };
}

const random = seededRandom(7);
const LOGITS = {
  flat: () => 0.3,
  'one-hot': (x, y) => (x === 0 && y === 0 ? 50 : 0),
  huge: () => (random() - 0.5) * 1e38,
  'NaN and infinite': () => [Number.NaN, Infinity, -Infinity, 1][Math.floor(4 * random())],
  'a bright band': (x) => (x % 100 < 3 ? 9 : random()),
};

for (const [name, logitAt] of Object.entries(LOGITS)) {
  gpuTest(`${name} logits give the exact total within the floor and cap (seed 7)`, async ({ resources }) => {
    const countsOf = await softmaxCounts(resources);
    for (const size of SIZES) {
      for (const spp of [0.25, 1, 2, 4, 5.37, 4096]) {
        const counts = await countsOf(size, spp, logitAt);
        const { floor, cap } = countLimits(spp);
        expect(sum(counts)).toBe(Math.round(size.width * size.height * spp));
        expect(counts.every((count) => count >= floor && count <= cap)).toBe(true);
      }
    }
  });
}

gpuTest(
  'any size, budget and spread of logits gives the exact total within the limits (seed 11)',
  async ({ resources }) => {
    const countsOf = await softmaxCounts(resources);
    const next = seededRandom(11);
    const between = (low, high) => low * (high / low) ** next();
    for (let trial = 0; trial < 120; trial++) {
      const size = {
        width: Math.floor(between(1, CAPACITY.width + 1)),
        height: Math.floor(between(1, CAPACITY.height + 1)),
      };
      const [spp, spread, offset] = [between(0.25, 4096), between(1e-4, 1e6), between(1e-3, 1e5) * (next() - 0.5)];
      const [oddShare, power] = [next() < 0.3 ? next() : 0, between(0.2, 40)];
      const odd = () => [Number.NaN, Infinity, -Infinity, 3e38, -0][Math.floor(5 * next())];
      const counts = await countsOf(size, spp, () => (next() < oddShare ? odd() : offset + spread * next() ** power));
      const { floor, cap } = countLimits(spp);
      expect(sum(counts), `total of trial ${trial}`).toBe(Math.round(size.width * size.height * spp));
      expect(
        counts.find((count) => count < floor || count > cap),
        `a count of trial ${trial}`,
      ).toBeUndefined();
    }
  },
);

gpuTest('flat logits give every pixel the same count', async ({ resources }) => {
  expect(new Set(await (await softmaxCounts(resources))(CAPACITY, 4, LOGITS.flat))).toEqual(new Set([4]));
});

gpuTest('what the cap takes is shared by the other pixels in proportion', async ({ resources }) => {
  const size = { width: 200, height: 64 };
  const counts = await (await softmaxCounts(resources))(size, 4, (x) => (x < 2 ? 20 : x < 101 ? -0.5 : 0.5));
  const mean = (from, to) => sum(counts.filter((_, i) => i % 200 >= from && i % 200 < to)) / (64 * (to - from));
  const bounded = (logit) => 4 * Math.tanh((logit - 0.2) / 4);
  expect(mean(0, 2)).toBe(63);
  expect((mean(101, 200) - 1) / (mean(2, 101) - 1) / Math.exp(bounded(0.5) - bounded(-0.5))).toBeCloseTo(1, 1);
});

gpuTest('the total stays exact when its shares pass 32 bits', async ({ resources }) => {
  const size = { width: 640, height: 360 };
  expect(sum(await (await softmaxCounts(resources, size))(size, 4095.3, random))).toBe(Math.round(640 * 360 * 4095.3));
});

gpuTest('uniform counts have the exact total and differ by at most one', async ({ device, resources }) => {
  const { context, runFrame } = stageHarness(resources, CAPACITY);
  const budget = await UniformBudget.create(context);
  for (const size of SIZES) {
    for (const spp of [0.25, 1, 2.5, 3.999]) {
      const { counts, total, maxCount } = runFrame((frame) => budget.record(frame, spp), { size });
      const { data } = await readImage(device, counts, size);
      expect([sum(data), total]).toEqual(Array(2).fill(Math.round(size.width * size.height * spp)));
      expect(data.every((count) => count === maxCount || count === maxCount - 1)).toBe(true);
    }
  }
});
