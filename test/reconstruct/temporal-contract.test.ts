import { describe, expect } from 'vitest';
import { gpuTest, seededRandom, stageHarness } from '../support/gpu.ts';
import { analyticView, largestError, METHODS, mean, pathNoise, pixelOf, reds } from './analytic-view.ts';

const SIZE = { width: 22, height: 18 };
const MINIMAL = { minimal: true };
const COLOR = [0.8, 0.05, 0.3];

/** Noise over a pattern of two surfaces, the same for the same seed. */
function noisyScene(seed, { brightness = 1, unit = 1 } = {}) {
  const random = seededRandom(seed);
  return (x, y) => ({
    color: brightness * (x > y ? 0.6 : 0.2) * pathNoise(random),
    depth: unit * (x > y ? 3 : 5 + 0.1 * y),
    motionPx: [0.3, -0.2],
  });
}

describe.each(Object.keys(METHODS))('%s', (name) => {
  const taaOptions = (options) => (name === 'svgf' ? { taa: options } : options);
  const contract = (title, body) =>
    gpuTest(
      title,
      ({ resources }) => body((size = SIZE, options = {}) => analyticView(resources, name, size, options)),
      MINIMAL,
    );

  contract('a constant image stays constant, at any size and through changes of scale', async (create) => {
    for (const size of [
      { width: 1, height: 1 },
      { width: 2, height: 19 },
      { width: 35, height: 17 },
    ]) {
      const view = await create(size, taaOptions({ sharpness: 1 }));
      for (const scale of [1, 0.5, 0.8, 0.55, 1]) {
        const scene = () => ({ color: COLOR, alpha: 0.9, albedo: [0.5, 0, 1], motionPx: [0.4, 0.1] });
        const { data } = await view.render(scene, { scale, count: 2 });
        const ratios = [...data].map((value, i) => value / [...COLOR, 0.9][i % 4]);
        expect(largestError(ratios, 1)).toBeLessThan(0.01);
      }
    }
  });

  contract('an abandoned frame leaves later frames bit-identical', async (create) => {
    const [plain, disturbed] = [await create(), await create()];
    for (let i = 0; i < 3; i++) {
      await disturbed.render(noisyScene(99, { brightness: 50 }), { abort: true, scale: 0.7, cut: i === 1 });
      expect(await disturbed.render(noisyScene(i))).toEqual(await plain.render(noisyScene(i)));
    }
  });

  contract('the frames after a cut equal those of a fresh view', async (create) => {
    const [fresh, used] = [await create(), await create()];
    await used.render(noisyScene(1, { brightness: 9 }), { count: 3 });
    expect(await used.render(noisyScene(2), { cut: true })).toEqual(await fresh.render(noisyScene(2)));
    expect(await used.render(noisyScene(3))).toEqual(await fresh.render(noisyScene(3)));
  });

  contract('samples that are not finite, or have no count, reach neither neighbours nor history', async (create) => {
    const faults = [{ color: Number.NaN }, { color: 1 / 0 }, { color: [0, -1 / 0, 0] }, { alpha: Number.NaN }];
    faults.push({ color: 0, count: 0 }, { motionPx: [Number.NaN, 0], normal: [Number.NaN, 0, 0] });
    const faulty = (x, y) => (Math.floor(y / 2) % 3 === 1 ? faults[Math.floor(x / 2) / 2] : {});
    for (const isStill of [false, true]) {
      const view = await create();
      for (const scene of [faulty, () => ({}), faulty, () => ({ count: 0, color: 0 }), () => ({})]) {
        const image = await view.render(scene, { isStill, jitter: () => [0.1, 0.1] });
        expect(largestError(reds(image), 0.5)).toBeLessThan(0.005);
      }
    }
  });

  contract('a first frame with nothing known, and huge or negative samples, give finite output', async (create) => {
    const view = await create();
    for (const scene of [
      () => ({ color: Number.NaN }),
      (x) => ({ color: x < 9 ? 3e38 : -100, albedo: 0 }),
      () => ({}),
    ]) {
      const { data } = await view.render(scene, { count: 2 });
      expect(data.every((value) => Number.isFinite(value) && value >= 0)).toBe(true);
    }
  });

  contract("the result depends on neither the scene's brightness nor its units", async (create) => {
    const render = async (options) => reds(await (await create()).render(noisyScene(5, options), { count: 6 }));
    const plain = await render({});
    for (const options of [
      { brightness: 1e-5, unit: 1e3 },
      { brightness: 1e6, unit: 1e-3 },
    ]) {
      const ratios = (await render(options)).map((value, i) => value / options.brightness / plain[i]);
      expect(mean(ratios.map((ratio) => Math.abs(ratio - 1)))).toBeLessThan(0.003);
    }
  });

  contract('noise in colour and alpha is filtered, and a change of scale brings none back', async (create) => {
    const random = seededRandom(1);
    const scene = () => ((alpha) => ({ color: 0.5 * alpha, alpha }))(random());
    const spread = ({ data }, channel, expected) =>
      Math.sqrt(mean(data.filter((_, i) => i % 4 === channel).map((value) => (value / expected - 1) ** 2)));
    const view = await create();
    await view.render(scene, { count: 24, scale: 0.75 });
    for (const scale of [0.75, 0.5, 1]) {
      const image = await view.render(scene, { scale });
      // One sample's relative deviation is 0.58.
      expect(spread(image, 0, 0.25)).toBeLessThan(0.18);
      expect(spread(image, 3, 0.5)).toBeLessThan(0.18);
    }
  });

  contract('a moving occluder leaves no trail past its edge, even without colour correction', async (create) => {
    const view = await create({ width: 48, height: 8 }, taaOptions({ colorCorrection: false }));
    const occluder = { color: 2, depth: 2, motionPx: [8, 0] };
    let image = null;
    for (const left of [4, 12, 20, 28]) image = await view.render((x) => (x > left && x < left + 16 ? occluder : {}));
    expect(
      largestError(
        [7, 8, 15, 16, 23, 24].map((x) => pixelOf(image, x, 4)[0]),
        0.5,
      ),
    ).toBeLessThan(0.02);
    expect(pixelOf(image, 36, 4)[0]).toBeCloseTo(2, 1);
  });

  for (const [cause, change] of Object.entries({
    'another depth': { depth: 2 },
    'another object': { id: 2 },
    'another normal': { normal: [1, 0, 0] },
    'an object that was absent': { previousDepth: -1 },
    'motion from outside the image': { motionPx: [40, 0] },
    'a reactive factor of 1': { reactive: 1 },
  })) {
    contract(`${cause} drops the history`, async (create) => {
      const view = await create(SIZE, taaOptions({ colorCorrection: false }));
      await view.render(() => ({ color: 1 }), { count: 4 });
      expect(largestError(reds(await view.render(() => change)), 0.5)).toBeLessThan(0.005);
    });
  }

  contract('a surface that comes closer keeps its history, and the debug images show it', async (create) => {
    const view = await create(SIZE, { debug: true });
    const random = seededRandom(1);
    await view.render(() => ({ color: random() }), { count: 8, scale: 1 });
    await view.render((x) => ({ color: random(), depth: 2, previousDepth: x < 11 ? 5 : 2 }), { scale: 1 });
    const [weight, rejection, variance] = await Promise.all(
      ['history-weight', 'rejection', 'variance'].map(view.readDebug),
    );
    expect(pixelOf(weight, 4, 9)[0]).toBeGreaterThan(0.75);
    expect(pixelOf(weight, 18, 9)[0]).toBe(0);
    expect([pixelOf(rejection, 4, 9)[0], pixelOf(rejection, 18, 9)[0]]).toEqual([0, 1]);
    expect(pixelOf(variance, 4, 9)[0]).toBeGreaterThan(0);
  });

  gpuTest(
    'debug images cost nothing unless asked for, and unknown options are refused',
    async ({ resources }) => {
      const create = async (options) => {
        const { context } = stageHarness(resources.child(), SIZE);
        const { debugImages } = await METHODS[name](context, options);
        return { debugImages, bytes: context.resources.bytes };
      };
      const [plain, debugged] = [await create({}), await create({ debug: true })];
      expect(plain.debugImages).toBeUndefined();
      expect(debugged.bytes - plain.bytes).toBeGreaterThanOrEqual(24 * SIZE.width * SIZE.height);
      await expect(create({ gama: 1 })).rejects.toThrow(/Unknown option "gama"/);
    },
    MINIMAL,
  );
});
