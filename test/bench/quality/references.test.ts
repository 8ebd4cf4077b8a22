import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { prepareClips } from '../../../src/bench/quality/prepare-clips.ts';
import { loadReferences } from '../../../src/bench/quality/references.ts';
import { parseSuite } from '../../../src/bench/quality/suite.ts';
import { meanLuminance } from '../../../src/image/luminance.ts';
import { Renderer } from '../../../src/pipeline/renderer.ts';
import { gpuTest } from '../../support/gpu.ts';
import { temporaryFolder } from '../../support/temporary-folder.ts';

const PIXELS = 8 * 8;
const SPP = 80;
const CHECKPOINT_SPP = 32;
const STILL = { name: 'a', scene: 'cornell', size: [8, 8], frames: 2, pairs: 'all', exposureEv: 0, referenceSpp: SPP };

gpuTest('references are independent halves that are cached, resumed and never stale', async ({ device }) => {
  const [clip] = await prepareClips(parseSuite({ name: '', clips: [STILL] }, '').clips, '.');
  const renderer = await Renderer.create({
    device,
    scene: clip.scene,
    size: clip.size,
    method: 'accumulate',
    editable: false,
  });
  const load = (folder, changes = {}, options = {}) =>
    loadReferences(
      { device, renderer },
      { ...clip, ...changes },
      { folder, version: '1', pathsPerCheckpoint: CHECKPOINT_SPP * PIXELS, onProgress() {}, ...options },
    );
  const colors = ({ frames }) => frames.flat().map(({ data }) => [...data].filter((_, i) => i % 4 < 3));
  const wholeRun = 2 * SPP * PIXELS;

  const folder = temporaryFolder();
  const first = await load(folder);
  expect(first.tracedPaths, 'two frames of one view share a reference').toBe(wholeRun);
  expect(colors(first)[0]).not.toEqual(colors(first)[1]);
  expect(meanLuminance(first.frames[0][0])).toBeGreaterThan(0.01);
  expect(readdirSync(folder)).toHaveLength(2);

  await renderer.configure({ seed: 7 });
  writeFileSync(join(folder, readdirSync(folder)[0].replace(`.${SPP}.`, `.${2 * CHECKPOINT_SPP}.`)), 'left by a kill');
  const cached = await load(folder);
  expect(readdirSync(folder)).toHaveLength(2);
  expect([cached.tracedPaths, colors(cached)]).toEqual([0, colors(first)]);

  const stopped = temporaryFolder();
  const onProgress = (fraction) => {
    if (fraction > 0) throw new Error('stopped');
  };
  await expect(load(stopped, {}, { onProgress })).rejects.toThrow('stopped');
  const resumed = await load(stopped);
  expect([resumed.tracedPaths, colors(resumed)]).toEqual([wholeRun - CHECKPOINT_SPP * PIXELS, colors(first)]);

  writeFileSync(join(folder, readdirSync(folder)[0]), 'PF\n8 8\n-1\ncut short');
  const repaired = await load(folder);
  expect([repaired.tracedPaths, colors(repaired)]).toEqual([wholeRun / 2, colors(first)]);

  const windowed = await load(folder, {
    clip: {
      ...clip.clip,
      windows: [
        [0, 0, 8, 2],
        [0, 1, 8, 2],
      ],
    },
  });
  const litRows = ({ data }) => new Set([...data.keys()].filter((i) => i % 4 < 3 && data[i] > 0).map((i) => i >> 5));
  expect([windowed.tracedPaths, litRows(windowed.frames[0][0])]).toEqual([(wholeRun * 3) / 8, new Set([0, 1, 2])]);

  const { scene, requests } = clip;
  const changes = [
    { environment: { radiance: [1, 2, 3] } },
    { scene: { ...scene, materials: scene.materials.with(0, { ...scene.materials[0], roughness: 0.123 }) } },
    { requests: requests.map((request) => ({ ...request, camera: { ...request.camera, near: 0.01 } })) },
  ];
  for (const change of changes) expect((await load(folder, change)).tracedPaths).toBe(wholeRun);
  expect((await load(folder, {}, { version: '2' })).tracedPaths).toBe(wholeRun);
  await renderer.configure({ bounces: 2 });
  expect((await load(folder)).tracedPaths).toBe(wholeRun);
  renderer.dispose();
});
