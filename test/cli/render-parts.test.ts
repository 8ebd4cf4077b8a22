import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compareFiles } from '../../src/node/compare-files.ts';
import { createNodeDevice } from '../../src/node/device.ts';
import { readImageFile } from '../../src/node/image-file.ts';
import { renderFiles } from '../../src/node/render-files.ts';
import { Renderer } from '../../src/pipeline/renderer.ts';
import { BUILTIN_SCENES } from '../../src/scene/builtin/index.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';
import { expectRefusal, FULL_DISK, NO_GPU_MEMORY, runCli, runForJson } from './run-cli.ts';

const SHOT = 'render cornell --size 16x12 --bounces 2';

test('a part of a shot joins the frames before it without a seam', async () => {
  const folder = temporaryFolder();
  const shot = `${SHOT} --orbit 0.2 --method svgf`;
  await runForJson(folder, `${shot} -o whole#.exr --frames 56`);
  expect(await runForJson(folder, `${shot} -o part#.exr --start 55 --frames 1`)).toMatchObject({ warmUpFrames: 48 });
  await runForJson(folder, `${shot} -o cold#.exr --start 55 --frames 1 --warmup 0`);
  const psnrOf = async (name) => (await compareFiles(join(folder, name), join(folder, 'whole55.exr'))).psnr;
  const [warm, cold] = [await psnrOf('part55.exr'), await psnrOf('cold55.exr')];
  expect(warm).toBeGreaterThan(Math.max(40, cold + 10));
  expect(readdirSync(folder).filter((name) => name.startsWith('part'))).toEqual(['part55.exr']);
});

test('a rerun completes a sequence, keeps its finished frames, and replaces those of other settings', async () => {
  const folder = temporaryFolder();
  const shot = `${SHOT} --method accumulate -o f#.pfm`;
  const path = (frame) => join(folder, `f${frame}.pfm`);
  await runForJson(folder, `${shot} --frames 4`);
  const [inode, whole] = [statSync(path(0)).ino, readFileSync(path(2))];
  rmSync(path(2));

  const full = await runCli(folder, `${shot} --frames 4`, FULL_DISK);
  expect(full).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Cannot write f2.pfm: the disk is full.*\n$/),
  });
  expect(readdirSync(folder)).toEqual(['f0.pfm', 'f1.pfm', 'f3.pfm']);

  const summary = await runForJson(folder, `${shot} --frames 4`);
  expect(summary).toMatchObject({ keptFrames: 3, samples: 16 * 12 * 4 * 3, files: readdirSync(folder) });
  expect([statSync(path(0)).ino, readFileSync(path(2))]).toEqual([inode, whole]);

  const { stderr } = await runCli(folder, `${shot} --frames 3 --env-intensity 2 --seed 1`);
  expect(stderr).toMatch(/Replacing .* f0.pfm and 2 more.*\n.*warning: Outside this range.* f3.pfm\./);
  expect(readFileSync(path(2))).not.toEqual(whole);
});

test('the frames before a lost device are written, and none after', async () => {
  const folder = temporaryFolder();
  const device = await createNodeDevice();
  onTestFinished(() => device.destroy());
  const scene = await BUILTIN_SCENES.cornell();
  const renderer = await Renderer.create({
    device,
    scene,
    method: 'accumulate',
    size: { width: 8, height: 8 },
    editable: false,
  });
  const rendering = renderFiles(device, renderer, {
    ...{ output: join(folder, 'f#.exr'), display: { view: 'image' }, runs: [{ first: 0, last: 9 }] },
    ...{ isWritten: () => true, stepOf: String, onProgress: () => {} },
    requestOf: (frame) => (frame === 4 && device.destroy()) || {},
  });
  await expect(rendering).rejects.toThrow(/lost|destroyed/);
  const names = readdirSync(folder);
  // Frame 3 was still on the GPU.
  expect(names.filter((name) => name !== 'f3.exr')).toEqual(['f0.exr', 'f1.exr', 'f2.exr']);
  for (const name of names)
    expect((await readImageFile(join(folder, name))).data.some((value) => value > 0)).toBe(true);
});

test('a lack of GPU memory is a failure that names what did not fit', async () => {
  const folder = temporaryFolder();
  const result = await runCli(folder, `${SHOT} --method accumulate -o out.exr`, NO_GPU_MEMORY);
  expectRefusal(result, 1, /ran out of memory for the albedo guide \(16x12\)/);
  expect(readdirSync(folder)).toEqual([]);
});
