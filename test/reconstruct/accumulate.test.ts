import { expect } from 'vitest';
import { readImage } from '../../src/gpu/readback.ts';
import { Accumulate } from '../../src/reconstruct/accumulate/accumulate.ts';
import { gpuTest, stageHarness } from '../support/gpu.ts';
import { rasterise, reds } from './analytic-view.ts';

const SIZE = { width: 4, height: 1 };

gpuTest('samples that are not finite, or have no count, stay out of the mean', async ({ device, resources }) => {
  const { context, runFrame } = stageHarness(resources, SIZE);
  const method = await Accumulate.create(context);
  const render = (scene) =>
    runFrame((frame) => method.reconstruct(frame, { ...rasterise(resources, scene, SIZE, frame), isStill: true }));
  const middle = [{ color: Number.NaN }, { color: Infinity }, { color: 9, count: 0 }, { color: 5 }];
  render(() => ({ color: 1 }));
  render((x) => middle[Math.floor(x)]);
  const last = render(() => ({ color: 3 }));
  expect(reds(await readImage(device, last))).toEqual([2, 2, 2, 3]);
});
