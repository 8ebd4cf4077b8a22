import { expect, test } from 'vitest';
import { fuseGraph } from '../../src/inference/wgsl/layers.ts';
import { planMemory } from '../../src/inference/wgsl/memory-plan.ts';
import { scheduleGraph, usesOf } from '../../src/inference/wgsl/schedule.ts';
import { detachHead } from '../../src/model/detach-head.ts';
import { loadModelFolder } from '../../src/node/model-folder.ts';

const MIB = 2 ** 20;

async function plan(preset, width, height, elementBytes) {
  const { sampler, denoiser } = await loadModelFolder(preset);
  const limits = { capacity: { width, height }, elementBytes, bindingBytes: 128 * MIB };
  const graphs = [sampler, detachHead(denoiser, 'full', 64).graph];
  const phases = graphs.flatMap((graph) => scheduleGraph(fuseGraph(graph), limits));
  return { phases, ...planMemory(phases.flatMap(usesOf)) };
}

test.each([
  ['fast', 1920, 1088],
  ['small', 1920, 1088],
  ['large', 1920, 1088],
  ['fast', 3840, 2176],
])('the tensors of %s at %dx%d fit default bindings', async (preset, width, height) => {
  for (const elementBytes of [8, 16]) {
    const { bufferBytes } = await plan(preset, width, height, elementBytes);
    expect(Math.max(...bufferBytes)).toBeLessThanOrEqual(128 * MIB);
  }
});

test('tensors that fit are computed once, whole', async () => {
  const { phases } = await plan('fast', 1920, 1088, 8);
  expect(new Set(phases.map(({ steps, bands }) => steps.length * bands.length))).toEqual(new Set([1]));
});
