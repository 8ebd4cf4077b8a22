import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RAMP_STOPS } from '../../src/display/ramp.ts';
import { readPngFile, writeImageFile } from '../../src/node/image-file.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';
import { expectRefusal, runCli, runForJson } from './run-cli.ts';

/** A folder of flat images: each name has a value, or a value and a width. */
async function folderOf(files) {
  const folder = temporaryFolder();
  for (const [name, entry] of Object.entries(files)) {
    const [value, width = 3] = [entry].flat();
    const data = new (name.endsWith('.png') ? Uint8Array : Float32Array)(8 * width).fill(value);
    await writeImageFile(join(folder, name), { width, height: 2, data });
  }
  return folder;
}

test('sequences in different formats are scored frame by frame', async () => {
  const folder = await folderOf({ 'a07.exr': 1, 'a08.exr': 3, 'b7.pfm': 1, 'b8.pfm': 1, 'c7.exr': 1, 'c8.exr': 1 });
  const scores = await runForJson(folder, 'compare a##.exr b#.pfm --second-reference c#.exr --exposure 1');
  expect(Object.keys(scores)).toEqual(['psnr', 'tpsnr', 'relMse', 'flip', 'frames']);
  expect(scores.frames[0]).toEqual({ frame: 7, psnr: 140, tpsnr: null, relMse: 0, flip: 0 });
  expect(scores.relMse).toBeCloseTo(16 / 4.01 / 2, 8);
  expect(scores.tpsnr).toBeCloseTo(scores.frames[1].psnr, 8);
});

test('error maps run from black to the brightest colour, for each frame or the last', async () => {
  const folder = await folderOf({ 'a1.exr': 1, 'a2.exr': 0, 'b1.exr': 1, 'b2.exr': 1 });
  await runForJson(folder, 'compare a#.exr b#.exr --no-flip --error-map map#.png');
  await runForJson(folder, 'compare a#.exr b#.exr --no-flip --error-map last.png');
  const firstPixel = async (name) => [...(await readPngFile(join(folder, name))).data.subarray(0, 3)];
  expect(await firstPixel('map1.png')).toEqual(RAMP_STOPS[0]);
  expect(await firstPixel('map2.png')).toEqual(RAMP_STOPS.at(-1));
  expect(await firstPixel('last.png')).toEqual(RAMP_STOPS.at(-1));
});

test('two PNG files give a table', async () => {
  const { stdout } = await runCli(await folderOf({ 'a.png': 255, 'b.png': 0 }), 'compare a.png b.png --no-flip');
  expect(stdout).toMatch(/^frame +psnr +tpsnr +relMse +flip\nmean +-?0.00 +- +100.0 +-\n$/);
});

test.each([
  ['a1.exr wide.exr', 1, 'wide.exr is 5x2, but a1.exr is 3x2'],
  ['a#.exr short#.exr', 1, 'a#.exr has frames 1 to 2, but short#.exr has frames 1 to 1'],
  ['a#.exr gap#.exr', 1, 'frame 2 is missing'],
  ['a#.exr a1.exr', 1, 'a1.exr is one image'],
  ['a#.exr nan#.exr', 1, 'In nan2.exr (frame 2), pixel (0, 0) is NaN'],
  ['a1.exr none.exr', 1, 'Cannot read none.exr'],
  ['a1.exr a2.exr --error-map map.exr', 2, 'Name a .png file'],
  ['a.png b.png --error-map ./b.png', 2, 'would overwrite'],
  ['a1.exr', 2, 'reference'],
  ['a1.exr a2.exr --exposure bright', 2, '--exposure'],
])('compare %s is refused', async (args, status, message) => {
  const whole = { 'a1.exr': 1, 'a2.exr': 1, 'short1.exr': 1, 'gap1.exr': 1, 'gap3.exr': 1, 'nan1.exr': 1 };
  const folder = await folderOf({ ...whole, 'wide.exr': [1, 5], 'nan2.exr': Number.NaN, 'a.png': 0, 'b.png': 0 });
  expectRefusal(await runCli(folder, `compare ${args}`), status, message);
});
