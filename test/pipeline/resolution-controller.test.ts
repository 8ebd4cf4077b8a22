import { expect, test } from 'vitest';
import { ResolutionController } from '../../src/pipeline/resolution-controller.ts';
import { seededRandom } from '../support/gpu.ts';
import recorded from './recorded-timings.json';

const BUDGET_MS = 16;

/** A GPU whose timings are noisy, late, and now and then a spike or lost. */
function simulation({ seed = 1, latency = 3, noise = 0, spikes = 0, losses = 0 } = {}) {
  const controller = new ResolutionController({ budgetMs: BUDGET_MS });
  const random = seededRandom(seed);
  const pending = [];
  return (frames, costMs, { isStill = false, spp = 4 } = {}) =>
    Array.from({ length: frames }, () => {
      const workload = controller.next({ isStill, spp });
      const ms = costMs(workload);
      const measuredMs = ms * (1 + noise * (random() + random() - 1)) * (random() < spikes ? 4 : 1);
      pending.push([random() < losses ? Number.NaN : measuredMs, workload.scale]);
      if (pending.length > latency) controller.report(...pending.shift());
      return { ...workload, ms };
    });
}

/** `fullMs` at scale 1 and 4 spp, of which `fixedShare` does not depend on either. */
const load =
  (fullMs, fixedShare = 0) =>
  ({ scale, spp }) =>
    fullMs * (fixedShare + ((1 - fixedShare) * scale * scale * spp) / 4);
const changes = (frames) => frames.filter((frame, i) => i > 0 && frame.ms !== frames[i - 1].ms).length;

test.each([0, 1, 3])('with latency %i, it settles within 30 frames of a 2x change either way, and holds', (latency) => {
  for (const fixedShare of [0, 0.1, 0.25]) {
    for (let fullMs = 9; fullMs < 28; fullMs += 0.7) {
      const run = simulation({ latency });
      run(60, load(fullMs, fixedShare));
      for (const cost of [load(2 * fullMs, fixedShare), load(fullMs, fixedShare)]) {
        const settled = run(300, cost).slice(30);
        expect(changes(settled)).toBe(0);
        if (settled[0].spp > 1) expect(settled[0].ms).toBeLessThanOrEqual(BUDGET_MS);
        if (settled[0].scale < 1) expect(settled[0].ms).toBeGreaterThan(0.6 * BUDGET_MS);
      }
    }
  }
});

test.each([1, 2, 3, 4, 5])('seed %i: noise, spikes and lost timings neither delay it nor make it oscillate', (seed) => {
  for (let fullMs = 12; fullMs < 28; fullMs += 1.3) {
    const run = simulation({ seed, noise: 0.15, spikes: 0.02, losses: 0.05 });
    run(90, load(fullMs, 0.1));
    for (const cost of [load(2 * fullMs, 0.1), load(fullMs, 0.1)]) {
      const settled = run(1000, cost).slice(30);
      expect(settled[0].ms).toBeLessThan(1.05 * BUDGET_MS);
      // A level that noise made look just inside its band may be left once.
      expect(changes(settled)).toBeLessThanOrEqual(1);
    }
  }
});

test.each([0.5, 0.75, 1])(
  'on recorded timings times %d, it settles within 30 frames of a 2x change, and holds',
  (base) => {
    const run = simulation();
    let frame = 0;
    const replay =
      (factor) =>
      ({ scale, spp }) => {
        const series = recorded.msByScale[Number(scale.toFixed(2))];
        return (factor * series[frame++ % series.length] * spp) / 4;
      };
    run(60, replay(base));
    const scales = [2 * base, base].map((factor) => {
      const settled = run(500, replay(factor)).slice(30);
      expect(new Set(settled.map(({ scale, spp }) => `${scale} ${spp}`)).size).toBe(1);
      expect(settled.filter(({ ms }) => ms > BUDGET_MS).length).toBeLessThan(0.05 * settled.length);
      return settled[0].scale;
    });
    expect(scales[1]).toBeGreaterThan(scales[0]);
  },
);

test('a cliff in cost is tried once, not again and again', () => {
  const frames = simulation()(1000, ({ scale }) => (scale > 0.72 ? 40 : 9));
  expect(changes(frames.slice(100))).toBe(0);
  expect(frames.at(-1).ms).toBe(9);
});

test('it holds without timings, and ignores a slow start', () => {
  expect(changes(simulation({ losses: 1 })(100, load(100)))).toBe(0);
  const run = simulation();
  expect([...run(7, () => 200), ...run(60, load(10))].every(({ scale }) => scale === 1)).toBe(true);
});

test('samples fall only at scale 0.5, as far as 1, and come back', () => {
  const run = simulation();
  const frames = [...run(60, load(100)), ...run(60, load(1000))];
  expect(frames.every(({ scale, spp }) => spp === 4 || scale === 0.5)).toBe(true);
  expect([frames[59].spp, frames[119].spp]).toEqual([2, 1]);
  expect(run(60, load(5)).at(-1)).toMatchObject({ scale: 1, spp: 4 });
  expect(run(60, load(1000), { spp: 0.5 }).at(-1)).toMatchObject({ scale: 0.5, spp: 0.5 });
});

test('at rest it returns to full scale and samples, and motion resumes where it left off', () => {
  const run = simulation();
  const moving = run(60, load(100)).at(-1);
  expect(run(2, load(100), { isStill: true }).at(-1)).toEqual(moving);
  expect(run(100, load(100), { isStill: true }).at(5)).toMatchObject({ scale: 1, spp: 4 });
  expect(run(60, load(100))).toEqual(Array(60).fill(moving));
});

test.each([0, -1, Number.NaN, 1e6])('a budget of %d is refused by name', (budgetMs) => {
  expect(() => new ResolutionController({ budgetMs })).toThrow(`budgetMs is ${budgetMs}`);
});
