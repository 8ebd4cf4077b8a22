import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { Renderer } from '../../src/pipeline/renderer.ts';
import { BUILTIN_SCENES } from '../../src/scene/builtin/index.ts';
import { testDevice } from '../support/gpu.ts';

const MIB = 2 ** 20;
const wide = (height) => ({ width: (height * 16) / 9, height });

// The views are made and never rendered, which a software driver does quickly at any size.
const staged = {};
beforeAll(async () => {
  const scene = await BUILTIN_SCENES.cornell();
  for (const [name, minimal] of [
    ['minimal', true],
    ['full', false],
  ] as const) {
    const device = await testDevice({ minimal });
    staged[name] = await Renderer.create({ device, scene, size: wide(9), method: 'accumulate', editable: false });
  }
});
afterAll(() => {
  for (const renderer of Object.values<Renderer>(staged)) renderer.dispose();
});

async function viewBytes(device, { model = 'fast', ...settings }) {
  const view = await staged[device].createView({ method: 'neural', model: await loadModelFolder(model), ...settings });
  const { gpuBytes } = view;
  view.dispose();
  return gpuBytes;
}

test('fast at 1080p takes at most 512 MiB beside the scene', async () => {
  expect(await viewBytes('full', { size: wide(1080), tier: 'f16' })).toBeLessThanOrEqual(512 * MIB);
  expect(await viewBytes('minimal', { size: wide(1080) })).toBeLessThanOrEqual(512 * MIB);
});

test('within default limits, memory grows no faster than the pixels up to 4K', async () => {
  let least = Number.POSITIVE_INFINITY;
  for (const size of [360, 720, 1080, 1440, 2160].map(wide)) {
    const bytesPerPixel = (await viewBytes('minimal', { size })) / (size.width * size.height);
    expect(bytesPerPixel, `at ${size.height}p`).toBeLessThanOrEqual(least);
    least = bytesPerPixel;
  }
});

test.each([{ model: 'large' }, { method: 'svgf' }, { method: 'taa' }])(
  '%o fits default limits at 1080p',
  async (how) => {
    expect(await viewBytes('minimal', { size: wide(1080), ...how })).toBeLessThan(1024 * MIB);
  },
);
