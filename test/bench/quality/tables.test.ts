import { expect, test } from 'vitest';
import { reportJson } from '../../../src/bench/quality/report.ts';
import { markdownReport, qualityTables } from '../../../src/bench/quality/tables.ts';

const STILL = { orbitDegrees: 0, panDegrees: 0, dolly: 0 };
const MOVING = { ...STILL, orbitDegrees: 1 };

/** A report as the first release wrote it. Each clip is `[name, its keys in the suite, each row's psnr by frame]`. */
function reportOf(...clips) {
  const entryOf = ([name, keys, rows]) => ({
    name,
    scene: 'cornell',
    size: [8, 8],
    frames: Object.values(rows)[0].length,
    camera: MOVING,
    animationStartFrame: 0,
    pairs: 'all',
    windows: [],
    exposureEv: 0,
    referenceSpp: 4,
    sweepSpp: [],
    ...keys,
  });
  const resultOf = ([row, psnrs]) => {
    const scores = (psnr) => ({ psnr, tpsnr: 2 * psnr, relMse: 1, flip: null });
    const frames = psnrs.map((psnr, frame) => ({ frame, ...scores(psnr) }));
    const cost = { paths: 1, pathsPerPixel: 4, gpuMs: 1 };
    return { row, method: row, spp: 4, ...cost, ...scores(psnrs[0]), luminanceRatio: psnrs[0] / 30, frames };
  };
  return {
    formatVersion: 1,
    version: '0.1.0',
    adapter: 'a GPU',
    tier: 'f16',
    seed: 0,
    modelHashes: { 'fast/denoiser.onnx': 'abc' },
    suite: { name: 'A suite', spp: 4, bounces: 6, clips: clips.map(entryOf) },
    rows: [...new Set(clips.flatMap(([, , rows]) => Object.keys(rows)))],
    clips: clips.map(([name, , rows]) => ({
      name,
      motionPx: 1,
      referencePsnr: 40,
      referencePaths: 0,
      results: Object.entries(rows).map(resultOf),
      failures: [],
    })),
    seconds: 1,
  };
}

test('margins are means over the clips in motion, with the worst clip named', () => {
  const report = reportOf(
    ['a', {}, { 'oidn-base': [28], fast: [33] }],
    ['b', {}, { 'oidn-base': [28], fast: [27] }],
    ['c', { camera: STILL }, { 'oidn-base': [40], fast: [30] }],
  );
  const tables = qualityTables(JSON.parse(reportJson(report)));
  expect(tables.margins.rows).toEqual([['fast', 'oidn-base', '+2.00 / +4.00', '-1.00 (b)', '-2.00 (b)', '-10.00 (c)']]);
  expect(tables.luminance.rows).toEqual([['fast', '90.0% (b)', '110.0% (a)']]);
  expect(tables['equal-paths'].rows[0].slice(0, 3)).toEqual(['oidn-base', '4.00', '28.00']);
  expect(markdownReport(report)).toContain('mean of 2 clips in plain motion');
});

test('rest shows the fall from the best earlier frame, and a cut its first and third frames', () => {
  const { rest, cuts } = qualityTables(
    reportOf(
      ['a', { camera: STILL }, { accumulate: [10, 20, 25, 31], fast: [30, 32, 31.75, 31.5] }],
      ['b', { cut: { frame: 1, camera: STILL } }, { 'oidn-small': [0, 20, 0, 21], fast: [9, 19, 9, 24] }],
    ),
  );
  expect(rest.rows).toEqual([
    ['a', 'accumulate', '10.00', '31.00', '0.00', '-'],
    ['a', 'fast', '30.00', '31.50', '0.50', '+0.50'],
  ]);
  expect(cuts.rows).toEqual([['b', '20.00 / 21.00', '-1.00 / +3.00']]);
});

test("the ablation sets each step's gain beside the paper's", () => {
  const { ablation } = qualityTables(reportOf(['a', {}, { rae: [29], kernels: [31], direct: [30] }]));
  expect(ablation.rows.map((row) => [row[1], row[4], row[6]])).toEqual([
    ['direct', '+0.00 / +0.00', '+0.00'],
    ['kernels', '+1.00 / +2.00', '+0.85'],
    ['rae', '-1.00 / -2.00', '-'],
  ]);
});
