import { expect, test } from 'vitest';
import { qualityOf, scoreFrames } from '../../../src/bench/portable/score-frames.ts';
import { changedPixels } from '../../../src/bench/quality/changed-pixels.ts';
import { RowScorer } from '../../../src/bench/quality/row-scorer.ts';
import { pointAtTime } from '../../../src/bench/quality/sweep.ts';

/** Two pixels, side by side. */
const image = (left, right = left) => ({
  width: 2,
  height: 1,
  name: 'the image',
  data: Float32Array.of(left, left, left, 1, right, right, right, 1),
});
const SCORING = { windows: [], exposureEv: 0, flip: false };
const score = (numbers, images, windows = [], changedPixels = undefined) => {
  const frames = numbers.map((frame, i) => ({ frame, image: images[i], references: [image(1), image(1)] }));
  return qualityOf(scoreFrames(frames, { ...SCORING, windows, changedPixels }));
};
const imageOf = (width, height, at) => ({
  width,
  height,
  name: 'the image',
  data: new Float32Array(4 * width * height).map((_, i) => at((i >> 2) % width, Math.floor(i / 4 / width))),
});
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

test('the changed region is where both halves change alike, and is scored alone', () => {
  const before = imageOf(9, 4, () => 1);
  // The left tile changes, the middle one has noise in one half, and the narrow right one changes too little.
  const after = [3, 1].map((middle) => imageOf(9, 4, (x) => [2, middle, 1.03][x >> 2]));
  const columns = [...changedPixels([before, before], after, SCORING)].map((pixel) => pixel % 9);
  expect(columns).toEqual([0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
  const faint = imageOf(9, 4, (x) => (x < 4 ? 1.05 : 1));
  expect(changedPixels([before, before], [faint, faint], SCORING)).toHaveLength(16);
  expect(changedPixels(after, after, SCORING)).toHaveLength(0);
  expect(score([0], [image(9, 2)], [], Uint32Array.of(1)).frames[0].changedPsnr).toBeCloseTo(psnrOf(2), 3);
});

test('a changed region ends at the edge of a window, where the references do', () => {
  const [before, after] = [1, 2].map((value) => imageOf(8, 4, (x, y) => (x >= 3 && x < 6 && y === 1 ? value : 0)));
  const pixels = changedPixels([before, before], [after, after], { ...SCORING, windows: [[3, 1, 3, 1]] });
  expect([...pixels]).toEqual([11, 12, 13]);
});

test('a row scored in parts has the scores of the whole', async () => {
  const references = [imageOf(1024, 512, () => 1)];
  const frames = [0, 1, 2, 3, 4, 5, 6, 9, 10].map((frame) => ({
    frame,
    image: { ...references[0], data: references[0].data.slice().fill(2 + frame ** 2) },
    references,
  }));
  const scoring = { ...SCORING, windows: [[0, 0, 2, 2]] };
  const jobs = [];
  const pool = {
    untilFree: async () => {},
    score: async (job) => ({ scored: jobs.push(job.frames.length) && scoreFrames(job.frames, scoring) }),
  };
  const scorer = new RowScorer(pool, scoring);
  for (const frame of frames) await scorer.add(frame);
  expect((await scorer.finish(false)).quality).toEqual(qualityOf(scoreFrames(frames, scoring)));
  expect(jobs).toEqual([4, 4, 2]);
});

test('equal time is exact for a fixed cost, a cost for each sample, and 3 dB a doubling', () => {
  const at = (spp) => ({ spp, gpuMs: 5 + 2 * spp, psnr: 20 + 3 * Math.log2(spp), tpsnr: null });
  const curve = [1, 2, 8].map(at);
  expect(pointAtTime(curve, 11)).toEqual({ ...at(3), psnr: expect.closeTo(at(3).psnr, 9) });
  expect([6, 22].map((gpuMs) => pointAtTime(curve, gpuMs))).toEqual([undefined, undefined]);
});
