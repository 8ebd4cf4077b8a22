// Mutated scenes and images are in test/scene/mutations.test.ts and test/image/exr.test.ts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prepareClips } from '../../src/bench/quality/prepare-clips.ts';
import { readSuiteFile } from '../../src/bench/quality/suite.ts';
import { fuseGraph } from '../../src/inference/wgsl/layers.ts';
import { parseGraph } from '../../src/model/parse-graph.ts';
import { jsonBytes, mutationCount, mutator, outcomesOf } from '../support/mutations.ts';
import { onnxFile, U_NET } from '../support/onnx.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

test('a mutated network is planned or refused (seed 1)', async () => {
  const { scrambled } = mutator(1);
  const bytes = onnxFile(U_NET);
  const outcomes = await outcomesOf(mutationCount(2000), () => {
    try {
      fuseGraph(parseGraph('net.onnx', scrambled(bytes)));
    } catch (error) {
      // Whatever the parser throws is wrapped, and these would be faults of its own.
      throw error.cause instanceof TypeError || error.cause instanceof RangeError ? error.cause : error;
    }
  });
  expect(outcomes).toEqual(['loaded', 'refused']);
});

test('a mutated suite gives finite cameras or is refused (seed 1)', async () => {
  const { scrambled, mutated } = mutator(1);
  const camera = { from: [0, 1, 3], at: [0, 1, 0], fovDegrees: 40, orbitDegrees: 1, dolly: 0.1, swingFrames: 4 };
  const clips = [
    { name: 'a', camera, cut: { frame: 2, camera: { panDegrees: 2 } }, windows: [[1, 2, 8, 8]], changeFrame: 3 },
    { name: 'b', scaled: { from: 'a', lights: 2, geometry: 7 }, environment: '1,1,1', sweepSpp: [1], rows: ['taa'] },
  ];
  const defaults = { scene: 'cornell', size: [30, 20], frames: 4, pairs: [[2, 3]], exposureEv: 0, referenceSpp: 4 };
  const suite = { name: 'A suite', spp: 4, bounces: 2, defaults, clips };
  const folder = temporaryFolder();
  const path = join(folder, 'suite.json');
  const outcomes = await outcomesOf(mutationCount(300), async (i) => {
    writeFileSync(path, i % 4 ? jsonBytes(mutated(suite)) : scrambled(jsonBytes(suite)));
    const prepared = await prepareClips((await readSuiteFile(path)).clips, folder);
    const numbers = prepared.flatMap(({ requests }) => requests.flatMap(({ camera }) => [...camera.worldFromView]));
    expect(numbers.every(Number.isFinite)).toBe(true);
  });
  expect(outcomes).toEqual(['loaded', 'refused']);
});
