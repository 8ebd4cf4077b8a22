import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { qualityTables } from '../../src/bench/quality/tables.ts';
import { writeImageFile } from '../../src/node/image-file.ts';
import { packagePath } from '../../src/node/package-path.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';
import { expectRefusal, runCli, runForJson } from './run-cli.ts';

const HOSTILE_NAME = '<script>alert(1)</script> | *x*';
const SIDE = 24;
const CLIP = {
  name: 'box',
  scene: 'cornell',
  size: [SIDE, SIDE],
  frames: 3,
  pairs: 'all',
  camera: { orbitDegrees: 1 },
  exposureEv: 1,
  referenceSpp: 64,
};
const corpus = process.env.STEADYLIGHT_CORPUS;

function folderWithSuite(clip = {}) {
  const folder = temporaryFolder();
  const suite = { name: HOSTILE_NAME, rows: ['raw', 'svgf', 'oidn-small'], clips: [{ ...CLIP, ...clip }] };
  writeFileSync(join(folder, 'suite.json'), JSON.stringify(suite));
  return folder;
}

async function writeFlatFrames(folder, values, width = SIDE) {
  mkdirSync(join(folder, 'box'), { recursive: true });
  for (const [frame, value] of values.entries()) {
    const data = new Float32Array(4 * width * SIDE).fill(value);
    await writeImageFile(join(folder, `box/000${frame}.exr`), { width, height: SIDE, data });
  }
}

const byRow = ({ clips }) => Object.fromEntries(clips[0].results.map((result) => [result.row, result]));

test('a suite runs end to end, and a second run gives the same scores from the cached references', async () => {
  const folder = folderWithSuite({ sweepSpp: [1] });
  const line = `bench quality suite.json --model mine=${packagePath('models/fast')} --rows raw,svgf,mine,raw@16`;
  const report = await runForJson(folder, line);
  const rows = byRow(report);
  expect(Object.keys(rows)).toEqual(['raw', 'svgf', 'mine', 'raw@16', 'raw@1', 'svgf@1', 'mine@1']);
  for (const { pathsPerPixel, spp } of Object.values(rows)) expect(pathsPerPixel).toBe(spp);
  expect(rows.raw.psnr).toBeGreaterThan(rows['raw@1'].psnr + 2);
  expect(rows['raw@16'].psnr).toBeGreaterThan(rows.raw.psnr + 2);
  expect(rows.raw.luminanceRatio).toBeCloseTo(1, 1);
  expect(report.clips[0].referencePsnr).toBeGreaterThan(rows['raw@16'].psnr + 4);
  expect(report.clips[0].referencePaths).toBe(3 * 2 * 64 * SIDE * SIDE);
  expect(report.modelHashes['mine/denoiser.onnx']).toMatch(/^[\da-f]{64}$/);

  const read = (extension) => readFileSync(join(folder, `quality-report/quality.${extension}`), 'utf8');
  const tables = qualityTables(JSON.parse(read('json')));
  expect(Object.keys(tables)).toEqual(['equal-paths', 'equal-time', 'spp', 'clips', 'references', 'clip-box', 'run']);
  for (const text of [read('md'), read('html')]) {
    expect(text).toContain(rows.mine.psnr.toFixed(2));
    expect(text).toContain('alert(1)');
    expect(text).not.toContain('<script>alert');
  }
  expect(read('html').match(/<svg/g)).toHaveLength(6);
  expect(read('html').match(/alt="Samples"/g)).toHaveLength(1);
  expect(read('html')).not.toMatch(/(src|href)="(?!data:|#)/);

  const again = await runForJson(folder, line);
  const scores = ({ clips }) => clips[0].results.map((result) => ({ ...result, gpuMs: 0 }));
  expect(again.clips[0].referencePaths).toBe(0);
  expect(scores(again)).toEqual(scores(report));
});

test("another program's frames are scored, and a bad row fails alone, by file and frame", async () => {
  const folder = folderWithSuite({ referenceSpp: 4 });
  await writeFlatFrames(join(folder, 'black'), [0, 0, 0]);
  await writeFlatFrames(join(folder, 'nan'), [0, Number.NaN, 0]);
  await writeFlatFrames(join(folder, 'wide'), [0, 0, 0], 25);
  const added = ['black', 'nan', 'wide'].map((name) => `--frames ${name}=${name}`).join(' ');
  const { status, stdout, stderr } = await runCli(folder, `bench quality suite.json ${added} --seed 3 --json`);
  expect(status).toBe(1);
  expect(stderr).toContain('Leaving out oidn-small');
  expect(stderr).toContain('In nan/box/0001.exr (frame 1), pixel (0, 0) is NaN');
  expect(stderr).toContain('wide/box/0000.exr (frame 0) is 25x24, but the clip is 24x24');
  const rows = byRow(JSON.parse(stdout));
  expect(Object.keys(rows)).toEqual(['raw', 'svgf', 'black']);
  expect(rows.black).toMatchObject({ luminanceRatio: 0, paths: null, gpuMs: null });
});

test.skipIf(!corpus)('Open Image Denoise beats the raw samples, at a size that needs padding', async () => {
  const folder = folderWithSuite({ size: [45, 35], frames: 2, environment: '0.3,0.3,0.3' });
  const rows = byRow(await runForJson(folder, `bench quality suite.json --oidn ${corpus}/oidn --rows raw,oidn-small`));
  expect(rows['oidn-small'].psnr).toBeGreaterThan(rows.raw.psnr + 2);
  expect(rows['oidn-small'].luminanceRatio).toBeCloseTo(1, 1);
  expect(rows['oidn-small'].pathsPerPixel).toBe(4);
});

test.each([
  ['none.json', 1, 'Cannot read the suite none.json'],
  ['rt_hdr_alb_nrm_small.tza', 2, 'is not JSON'],
  ['--rows raw,best', 2, 'There is no row "best"'],
  ['--rows raw@0', 2, 'The spp of the row "raw@0" is 0'],
  ['--rows oidn-base', 2, '--oidn'],
  ['--rows oidn-small --oidn .', 1, 'rt_hdr_alb_nrm_small.tza is not a network'],
  ['--frames raw=here', 2, 'The row name "raw" is taken'],
  ['suite.json --rows raw --data elsewhere', 1, 'elsewhere/missing.glb'],
  ['--clips cornell --rows mine --frames mine=here', 1, 'Frame 0 of the clip "cornell" is missing'],
])('bench quality %s is refused', async (args, status, message) => {
  const folder = folderWithSuite({ scene: 'missing.glb' });
  writeFileSync(join(folder, 'rt_hdr_alb_nrm_small.tza'), 'version of a Git LFS pointer\n');
  expectRefusal(await runCli(folder, `bench quality ${args}`), status, message);
});
