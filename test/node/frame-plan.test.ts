import { EventEmitter, once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { writeFileAtomically } from '../../src/node/atomic-file.ts';
import { planRuns } from '../../src/node/frame-plan.ts';
import { encodeImage, readImageFile, readPngFile } from '../../src/node/image-file.ts';
import { frameProgress } from '../../src/node/progress.ts';
import { finishedFrames } from '../../src/node/resume.ts';
import { isFinishedFrame, stampOf } from '../../src/node/stamp.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const MOVING = { start: 100, frames: 200, warmUp: 'auto', finished: [], remembersMotion: true, isStill: () => false };

afterEach(() => vi.restoreAllMocks());

test.each([
  ['a later part warms up', {}, [[52, 299]]],
  ['never before frame 0', { start: 10 }, [[0, 209]]],
  ['as long as asked', { warmUp: 0 }, [[100, 299]]],
  ['from before a rest', { isStill: (frame) => frame > 80 }, [[32, 299]]],
  [
    'but not for all of a long one',
    { start: 1e6, isStill: () => true, remembersMotion: false },
    [[1e6 - 256, 1e6 + 199]],
  ],
  ['a resumed one warms up again', { warmUp: 0, finished: range(100, 199) }, [[152, 299]]],
  ['no earlier than it first did', { warmUp: 0, finished: range(100, 109) }, [[100, 299]]],
  ['a short gap is rendered through', { finished: range(110, 140) }, [[52, 299]]],
  [
    'a long one is skipped',
    { finished: range(110, 289) },
    [
      [52, 109],
      [242, 299],
    ],
  ],
  ['a finished one needs nothing', { finished: range(100, 299) }, []],
])('%s', (_, changes, runs) => {
  expect(planRuns({ ...MOVING, ...changes }).map(({ first, last }) => [first, last])).toEqual(runs);
});

test.each(['png', 'exr', 'pfm'])('a stamped %s reads as before, and is finished only if whole', async (format) => {
  const path = join(temporaryFolder(), `a.${format}`);
  const image = { width: 3, height: 2, data: format === 'png' ? Buffer.alloc(24, 255) : new Float32Array(24).fill(1) };
  await writeFileAtomically(path, await encodeImage({ path, moved: image, stamp: stampOf({ spp: 4 }) }));
  expect(await (format === 'png' ? readPngFile : readImageFile)(path)).toEqual(image);
  expect([4, 8].map((spp) => isFinishedFrame(path, stampOf({ spp })))).toEqual([true, false]);
  writeFileSync(path, readFileSync(path).subarray(0, -1));
  expect(isFinishedFrame(path, stampOf({ spp: 4 }))).toBe(false);
});

test("a rerun removes what a killed one left of its own frames, and spares another machine's", async () => {
  const folder = temporaryFolder();
  const gate = new EventEmitter();
  const opened = once(gate, 'open');
  async function* slowly() {
    yield* await opened;
  }
  const writes = ['f1.exr', 'f2.exr'].map((name) => writeFileAtomically(join(folder, name), slowly()));
  expect(readdirSync(folder)).toHaveLength(2);
  await finishedFrames({ output: join(folder, 'f#.exr') }, { first: 0, last: 1 }, stampOf(0));
  gate.emit('open', 'whole');
  await Promise.allSettled(writes);
  expect(readdirSync(folder)).toEqual(['f2.exr']);
});

test('time left follows the pace after the first frame', () => {
  const reports = [];
  const advance = frameProgress(5, ({ fraction, secondsLeft }) => reports.push([fraction, secondsLeft]));
  for (const ms of [60_000, 62_000, 66_000]) {
    vi.spyOn(performance, 'now').mockReturnValue(ms);
    advance('Frame');
  }
  expect(reports).toEqual([
    [0.2, undefined],
    [0.4, 6],
    [0.6, 6],
  ]);
});
