import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { loadModelFolder } from '../../../src/node/model-folder.ts';
import { packagePath } from '../../../src/node/package-path.ts';
import { gpuTest, seededRandom } from '../../support/gpu.ts';
import { runPython } from '../../support/python.ts';
import { temporaryFolder } from '../../support/temporary-folder.ts';
import { neuralHost } from './harness.ts';

const SIZE = { width: 45, height: 35 };
const FRAMES = 16;
const CUT = 5;
const MODEL = process.env.STEADYLIGHT_TEST_MODEL ?? packagePath('models', 'fast');

/** A disc crosses a drifting, textured wall under a strip of sky, with uneven counts, holes and a rising light. */
function frameImages(t, random) {
  const grid = (at) =>
    Array.from({ length: SIZE.height }, (_, y) => Array.from({ length: SIZE.width }, (_, x) => at(x, y)));
  const kind = (x, y) => (Math.hypot(x - 8 - 1.7 * t, y - 20) < 7 ? 'disc' : y < 4 ? 'sky' : 'wall');
  const depth = (x, y) => ({ disc: 1.5, sky: 64, wall: 2.5 + 0.01 * y })[kind(x, y)];
  const albedo = grid((x, y) => {
    const u = x + 0.6 * t;
    const wall = [0.5 + 0.4 * Math.sin(0.7 * u), 0.4, 0.3 + 0.2 * Math.cos(0.5 * y), 0];
    return { disc: [0.8, 0.2, 0.1, 0], sky: [1, 1, 1, 0], wall }[kind(x, y)];
  });
  const isHole = (x, y) => x > 15 && x < 42 && y > 6 && y < 33 && t % 4 === 1;
  const counts = grid((x, y) => (isHole(x, y) ? 0 : Math.floor(9 * random() ** 2)));
  return {
    albedo,
    counts,
    normal: grid((x, y) => ({ disc: [0.6, 0, 0.8, 0], sky: [0, 0, 0, 0], wall: [0, 0.28, 0.96, 0] })[kind(x, y)]),
    motion: grid((x, y) => {
      const [dx, dy] = kind(x, y) === 'disc' ? [1.7, 0] : [-0.6, 0.23];
      return [dx / SIZE.width, dy / SIZE.height, x > 40 && t === 9 ? -1 : depth(x, y), depth(x, y)];
    }),
    radiance: grid((x, y) => {
      const light =
        1.15 ** t * (1 + y / 20) * (random() < 0.004 ? 60 : 1 + (2 * random() - 1) / Math.sqrt(counts[y][x] || 1));
      return [...albedo[y][x].slice(0, 3).map((channel) => channel * light), 1];
    }),
  };
}

for (const [tier, meanLimit] of [
  ['f32', 0.003],
  ['f16', 0.006],
]) {
  gpuTest(`WGSL in ${tier} and PyTorch agree over ${FRAMES} recurrent frames`, async ({ resources }) => {
    const step = await neuralHost(resources, SIZE, { model: await loadModelFolder(MODEL), tier, adaptive: true });
    const random = seededRandom(3);
    const recorded = [];
    const ours = [];
    for (let t = 0; t < FRAMES; t++) {
      const images = frameImages(t, random);
      const request = { spp: [4, 1, 8.5][t % 3], cut: t === CUT };
      const readers = Object.entries(images).map(([name, rows]) => [name, (x, y) => rows[y][x]]);
      ours.push(await step(Object.fromEntries(readers), request));
      recorded.push({ ...images, ...request, exposure: ours[t].exposure });
    }
    const file = join(temporaryFolder(), `${tier}.json`);
    await writeFile(file, JSON.stringify(recorded));
    const theirs = JSON.parse(await runPython(new URL('replay.py', import.meta.url), MODEL, file));

    for (const [t, { counts, image }] of theirs.entries()) {
      const { exposure, placed } = ours[t];
      const errors = image.map(
        (value, i) => Math.abs(ours[t].image[i + Math.floor(i / 3)] - value) / (value + 0.02 / exposure),
      );
      expect(errors.reduce((sum, error) => sum + error) / errors.length, `mean error, frame ${t}`).toBeLessThan(
        meanLimit,
      );
      expect(Math.max(...errors), `largest error, frame ${t}`).toBeLessThan(tier === 'f32' ? 0.05 : 0.15);
      const beyondRounding = counts.map((count, i) => (Math.abs(placed[i] - count) - 1) / count);
      expect(Math.max(...beyondRounding), `counts, frame ${t}`).toBeLessThan(0.05);
    }
  });
}
