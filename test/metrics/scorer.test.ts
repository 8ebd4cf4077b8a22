import { expect, test } from 'vitest';
import { srgbEncoder } from '../../src/image/srgb.ts';
import { MAX_PSNR, Scorer } from '../../src/metrics/scorer.ts';
import { seededRandom } from '../support/gpu.ts';
import { FLIP_CASES } from './flip-cases.ts';

const srgb = (x) => (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);
const shown = (x) => srgb(x / (1 + x));
const decibels = (error) => -20 * Math.log10(Math.abs(error));
const imageOf = (value, side = 4) => ({
  width: side,
  height: side,
  data: new Float32Array(4 * side * side).map((_, i) => value(i & 3)),
});
const flat = (value) => imageOf(() => value);

test('the tabulated sRGB curve is within 1e-6 of the formula', () => {
  const encode = srgbEncoder();
  let worst = 0;
  for (let i = 0; i <= 100_000; i++) worst = Math.max(worst, Math.abs(encode((i / 1e5) ** 3) - srgb((i / 1e5) ** 3)));
  expect(worst).toBeLessThan(1e-6);
});

test('psnr and relMse of flat images follow their definitions', () => {
  const { psnr, tpsnr, relMse } = new Scorer().add(flat(3), flat(1));
  expect(psnr).toBeCloseTo(decibels(shown(3) - shown(1)), 4);
  expect(relMse).toBeCloseTo(4 / 1.01, 10);
  expect(tpsnr).toBeNull();
});

test('errors are averaged over three channels, and alpha is not one', () => {
  const { psnr } = new Scorer().add(
    imageOf((channel) => [3, 1, 1, 0][channel]),
    flat(1),
  );
  expect(psnr).toBeCloseTo(decibels((shown(3) - shown(1)) / Math.sqrt(3)), 4);
});

test('exposure scales both images first', () => {
  expect(new Scorer({ exposureEv: 2 }).add(flat(3), flat(1))).toEqual(new Scorer().add(flat(12), flat(4)));
});

test('a negative value is shown as black', () => {
  expect(new Scorer().add(flat(-2), flat(1)).psnr).toBeCloseTo(decibels(shown(1)), 4);
});

test('tpsnr scores the change between frames, and totals are means over frames', () => {
  const scorer = new Scorer();
  const [tests, references] = [
    [1, 2, 0.25],
    [0.5, 4, 3],
  ];
  const frames = tests.map((value, t) => scorer.add(flat(value), flat(references[t])));
  const change = (values, t) => shown(values[t]) - shown(values[t - 1]);
  const expected = [1, 2].map((t) => decibels(change(tests, t) - change(references, t)));
  expect(frames.map((frame) => frame.tpsnr)).toEqual([null, ...expected.map((value) => expect.closeTo(value, 4))]);
  expect(scorer.totals.tpsnr).toBeCloseTo((expected[0] + expected[1]) / 2, 4);
  for (const key of ['psnr', 'relMse', 'flip']) {
    expect(scorer.totals[key]).toBeCloseTo((frames[0][key] + frames[1][key] + frames[2][key]) / 3, 10);
  }
});

test('equal images score the best there is, in numbers', () => {
  const scorer = new Scorer();
  for (const value of [1, 2]) scorer.add(flat(value), flat(value));
  expect(scorer.totals).toEqual({ psnr: MAX_PSNR, tpsnr: MAX_PSNR, relMse: 0, flip: 0 });
});

test('a second reference cancels the noise of the first', () => {
  const random = seededRandom(1);
  const noisy = (amplitude) => imageOf(() => 1 + amplitude * (random() - 0.5), 128);
  const [truth, one, two] = [0, 1, 2].map(() => new Scorer({ flip: false }));
  for (let t = 0; t < 2; t++) {
    const [image, a, b] = [noisy(0.05), noisy(0.1), noisy(0.1)];
    truth.add(image, noisy(0));
    one.add(image, a);
    two.add(image, a, b);
  }
  for (const key of ['psnr', 'tpsnr']) {
    expect(truth.totals[key] - one.totals[key]).toBeCloseTo(10 * Math.log10(5), 0);
    expect(Math.abs(truth.totals[key] - two.totals[key])).toBeLessThan(0.3);
  }
  expect(two.totals.relMse / truth.totals.relMse).toBeCloseTo(1, 1);
});

test('an error that two references estimate as negative has no psnr', () => {
  const scorer = new Scorer();
  expect(scorer.add(flat(2), flat(1), flat(3)).psnr).toBeNull();
  expect(scorer.totals.psnr).toBeNull();
});

test('8-bit images are scored as they are, and never against linear ones', () => {
  const grey = (code) => ({ width: 1, height: 1, data: Uint8Array.of(code, code, code, 255) });
  expect(new Scorer().add(grey(110), grey(100)).psnr).toBeCloseTo(decibels(10 / 255), 3);
  expect(() =>
    new Scorer().add(
      grey(1),
      imageOf(() => 1, 1),
    ),
  ).toThrow('one is tone mapped');
});

test.each(FLIP_CASES)("flip of %s agrees with the authors' implementation", (_, image, reference, expected) => {
  expect(new Scorer().add(image, reference).flip).toBeCloseTo(expected, 3.5);
});
