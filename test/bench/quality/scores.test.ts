import { expect, test } from 'vitest';
import { scoreFrames } from '../../../src/bench/quality/score-frames.ts';
import { pointAtTime } from '../../../src/bench/quality/sweep.ts';

/** Two pixels, side by side. */
const image = (left, right = left) => ({
  width: 2,
  height: 1,
  name: 'the image',
  data: Float32Array.of(left, left, left, 1, right, right, right, 1),
});
const score = (numbers, images, windows = []) =>
  scoreFrames({
    numbers,
    images,
    references: images.map(() => [image(1), image(1)]),
    windows,
    exposureEv: 0,
    flip: false,
    pictures: false,
  }).quality;
const shown = (value) => 1.055 * (value / (1 + value)) ** (1 / 2.4) - 0.055;
const psnrOf = (value) => -20 * Math.log10(shown(value) - shown(1));

test('tpsnr is taken within pairs and never across the gap between them', () => {
  const quality = score([0, 1, 5, 6], [image(1), image(2), image(3), image(3)]);
  expect(quality.frames.map(({ tpsnr }) => tpsnr)).toEqual([null, expect.closeTo(psnrOf(2), 3), null, 140]);
  expect(quality.tpsnr).toBeCloseTo((psnrOf(2) + 140) / 2, 3);
  expect(quality.luminanceRatio).toBeCloseTo(9 / 4, 6);
});

test('only windows are scored, but a NaN is found anywhere', () => {
  const right = [[1, 0, 1, 1]];
  const quality = score([0, 1], [image(9, 2), image(0, 2)], right);
  expect(quality).toMatchObject({
    psnr: expect.closeTo(psnrOf(2), 3),
    tpsnr: 140,
    luminanceRatio: expect.closeTo(2, 6),
  });
  expect(() => score([0], [image(Number.NaN, 1)], right)).toThrow('In the image, pixel (0, 0) is NaN');
});

test('equal time is exact for a fixed cost, a cost for each sample, and 3 dB a doubling', () => {
  const at = (spp) => ({ spp, gpuMs: 5 + 2 * spp, psnr: 20 + 3 * Math.log2(spp), tpsnr: null });
  const curve = [1, 2, 8].map(at);
  expect(pointAtTime(curve, 11)).toEqual({ ...at(3), psnr: expect.closeTo(at(3).psnr, 9) });
  expect([6, 22].map((gpuMs) => pointAtTime(curve, gpuMs))).toEqual([undefined, undefined]);
});
