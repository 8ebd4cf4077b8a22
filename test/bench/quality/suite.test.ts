import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prepareClips } from '../../../src/bench/quality/prepare-clips.ts';
import { builtinSuite, changeSuite, parseSuite, readSuiteFile } from '../../../src/bench/quality/suite.ts';
import { packagePath } from '../../../src/node/package-path.ts';
import { temporaryFolder } from '../../support/temporary-folder.ts';

const defaults = { scene: 'cornell', size: [30, 20], frames: 4, pairs: [[2, 3]], exposureEv: 0, referenceSpp: 4 };
const suiteWith = (...clips) => ({ name: 'A suite', defaults, clips: clips.map((clip) => ({ name: 'a', ...clip })) });
const requestsOf = async (clip) => (await prepareClips(parseSuite(suiteWith(clip), 's').clips, '.'))[0].requests;
const column = ({ camera }, index) => [...camera.worldFromView.subarray(4 * index, 4 * index + 3)];
const near = (values) => values.map((value) => expect.closeTo(value, 5));

test('a file with a byte order mark and CRLF is read, and clips override the defaults', async () => {
  const path = join(temporaryFolder(), 'suite.json');
  writeFileSync(path, `\uFEFF${JSON.stringify(suiteWith({ frames: 9 }), null, 1).replaceAll('\n', '\r\n')}`);
  expect((await readSuiteFile(path)).clips).toMatchObject([{ ...defaults, frames: 9 }]);
});

test.each([
  [null, 'the suite is null. Give an object'],
  [{ ...suiteWith({}), colour: 1 }, 'colour is unknown. Use the keys name, spp'],
  [{ ...suiteWith({}), defaults: { frames: 1.5 } }, 'defaults.frames is 1.5. Give a whole number from 2'],
  [{ ...suiteWith({}), defaults: {} }, 'clips[0].scene is missing'],
  [suiteWith(), 'at least one clip'],
  [suiteWith({}, {}), '"a" is named twice'],
  [suiteWith({ name: '../up' }), 'clips[0].name is "../up"'],
  [suiteWith({ camera: { orbit: 1 } }), 'clips[0].camera.orbit is unknown'],
  [suiteWith({ size: [30, '20'] }), 'clips[0].size[1] is "20"'],
  [suiteWith({ size: [30, 20, 1] }), 'Give [width, height]'],
  [suiteWith({ pairs: [[0, 2]] }), 'clips[0].pairs[0] is [0,2]. Give two consecutive frames'],
  [suiteWith({ pairs: 'some' }), 'Give a list of frame pairs, or "all"'],
  [suiteWith({ pairs: [[3, 4]] }), 'names frame 4, but has frames 0 to 3'],
  [suiteWith({ cut: { frame: 4, camera: {} } }), 'names frame 4'],
  [suiteWith({ windows: [[20, 0, 11, 5]] }), 'window [20, 0, 11, 5] outside its 30x20'],
  [suiteWith({ changeFrame: 2 }), 'Add the pair [1, 2]'],
  [suiteWith({ scaled: { from: 'a' } }), 'clips[0].scaled.from is "a". Name a clip that is not scaled itself'],
  [suiteWith({ scaled: 5 }), 'clips[0].scaled is 5. Give an object'],
  [suiteWith({ size: [8192, 8192] }), 'the limit is 33554432'],
])('a bad suite is refused by name (%#)', (json, message) => {
  expect(() => parseSuite(json, 'suite.json')).toThrow(message);
});

test('options pick and shrink clips, and windows stay inside', () => {
  const suite = parseSuite(suiteWith({}, { name: 'b', windows: [[19, 9, 11, 11]] }), 's');
  const { clips } = changeSuite(suite, { clips: ['b'], scale: 0.25, referenceSpp: 2 });
  expect(clips).toMatchObject([{ name: 'b', size: [8, 5], windows: [[4, 2, 3, 3]], referenceSpp: 2 }]);
  expect(() => changeSuite(suite, { clips: ['c'] })).toThrow('no clip "c". Use a, b');
});

test('each move ends at its stated view', async () => {
  const view = { from: [0, 0, 2], at: [0, 0, 0] };
  const [orbit, pan, dolly] = await Promise.all(
    [{ orbitDegrees: 30 }, { panDegrees: 30 }, { dolly: 1 }].map((move) =>
      requestsOf({ camera: { ...view, ...move } }),
    ),
  );
  for (const requests of [orbit, pan, dolly]) expect(column(requests[3], 3)).toEqual(view.from);
  expect([column(orbit[0], 3), column(orbit[0], 2)]).toEqual([near([-2, 0, 0]), near([-1, 0, 0])]);
  expect([column(pan[0], 3), column(pan[0], 2)]).toEqual([near([0, 0, 2]), near([-1, 0, 0])]);
  expect(column(dolly[0], 3)).toEqual(near([0, 0, 5]));
});

test('a swing passes its stated view exactly, once a period', async () => {
  const camera = { from: [0, 0, 2], at: [0, 0, 0], dolly: Math.PI / 2, swingFrames: 4 };
  const requests = await requestsOf({ frames: 9, camera });
  expect(requests.slice(0, 4).map((request) => column(request, 3)[2])).toEqual(near([2, 1, 2, 3]));
  for (const frame of [0, 4]) expect(requests[frame].camera).toEqual(requests[8].camera);
});

test('a cut changes the camera and drops the history once', async () => {
  const requests = await requestsOf({ camera: { from: [0, 1, 3] }, cut: { frame: 2, camera: { from: [1, 1, 3] } } });
  expect(requests.map((request) => [column(request, 3)[0], request.cut])).toEqual([
    [0, false],
    [0, false],
    [1, true],
    [1, false],
  ]);
});

test('the committed suites are valid, and name scenes, cameras and animations that exist', async () => {
  const files = ['interiors', 'validation', 'test', 'stability'].map((name) =>
    readSuiteFile(packagePath(`benchmarks/${name}.json`)),
  );
  const corpus = process.env.STEADYLIGHT_CORPUS;
  const clips = [builtinSuite(), ...(await Promise.all(files))]
    .flatMap((suite) => suite.clips)
    .filter(({ scene }) => corpus || !scene.endsWith('.glb'));
  const prepared = await prepareClips(clips, corpus ?? '.');
  expect(prepared.map(({ requests }) => requests.length)).toEqual(clips.map(({ frames }) => frames));
});
