import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderDataset } from '../../src/dataset/render-dataset.ts';
import { readShardShape } from '../../src/dataset/shard.ts';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { runPython } from '../support/python.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

const TINY = { scenes: ['cornell'], clips: 5, side: 32, frames: 3, referenceSpp: 16, bounces: 2, seed: 1 };

test('clips go from the tracer through training to a model that loads, and a rerun fills only the gaps', async () => {
  const output = join(temporaryFolder(), 'clips');
  const [first, second] = await renderDataset({ ...TINY, output });
  const [keptAt, bytes] = [statSync(first).mtimeMs, readFileSync(second)];
  rmSync(second);
  await renderDataset({ ...TINY, output });
  expect(statSync(first).mtimeMs).toBe(keptAt);
  expect(readFileSync(second).equals(bytes)).toBe(true);
  expect(readdirSync(output)).toHaveLength(2);

  const run = temporaryFolder();
  const found = JSON.parse(await runPython(new URL('inspect_and_train.py', import.meta.url), output, run));
  expect(found.kinds).toEqual([
    [true, false],
    [false, true],
  ]);
  expect(found.hasBlendedNormals).toEqual([true, false]);
  expect(found.shape).toEqual([4, 3, 6, 32, 32, 3]);
  expect(found.layersOverReference).toBeCloseTo(1, 1);
  expect(found.warpedOverUnwarpedError).toBeLessThan(0.8);
  expect(found.shareFacingAway).toBeLessThan(0.1);
  expect((await loadModelFolder(join(run, 'model'))).card.training[0].data).toEqual({ clips: 5, scenes: ['cornell'] });
});

test('a rerun fills up a short shard, and refuses shards of another shape or damaged ones', async () => {
  const options = { ...TINY, referenceSpp: 1, bounces: 1, output: temporaryFolder() };
  await renderDataset({ ...options, clips: 1 });
  const [path] = await renderDataset({ ...options, clips: 2 });
  expect(await readShardShape(path)).toEqual({ clips: 2, frames: 3, side: 32 });
  await expect(renderDataset({ ...options, side: 64 })).rejects.toThrow('3 frames of side 32, and this run 3 of 64');
  writeFileSync(path, '');
  await expect(renderDataset(options)).rejects.toThrow(`The shard ${path} cannot be read`);
});

test('bad options are refused before any work', async () => {
  const output = join(temporaryFolder(), 'clips');
  await expect(renderDataset({ ...TINY, output, side: 50 })).rejects.toThrow('multiple of 32');
  await expect(renderDataset({ output })).rejects.toThrow('nothing to render');
  await expect(renderDataset({ output, scenes: ['a/room.glb', 'b/room.glb'] })).rejects.toThrow('named "room"');
});
