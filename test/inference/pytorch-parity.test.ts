import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { createLibraryNetworks } from '../../src/inference/library/networks.ts';
import { chooseKernel } from '../../src/inference/wgsl/choose-kernel.ts';
import { createWgslNetworks } from '../../src/inference/wgsl/networks.ts';
import { MODEL_PRESETS } from '../../src/model/model.ts';
import { parseGraph } from '../../src/model/parse-graph.ts';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { onnx } from '../../src/node/onnx.ts';
import { tfjs } from '../../src/node/tfjs.ts';
import { gpuTest } from '../support/gpu.ts';
import { runPython } from '../support/python.ts';
import { runNetwork } from '../support/tensor.ts';

const capacity = { width: 96, height: 64 };
const SIZES = [capacity, { width: 32, height: 32 }, { width: 64, height: 32 }];
const FORMS = [
  '3x3',
  '1x1 and ReLU',
  '2x2 and pooling',
  'concatenation of three',
  'sum on load',
  'sum on store',
  'depth to space DCR',
  'depth to space CRD',
];
/** As fractions of the mean magnitude of PyTorch's output. Matrices keep no subtotals, so they round more. */
const TOLERANCES = {
  f32: { mean: 1e-5, worst: 1e-4 },
  f16: { mean: 0.005, worst: 0.06 },
  matrix: { mean: 0.01, worst: 0.08 },
};

/** The tiles that a layer gets in a 4K image, which no image small enough for a test would reach. */
const kernelAt4k = (layer, _size, ...rest) => chooseKernel(layer, { width: 3840, height: 2176 }, ...rest);

const folder = mkdtempSync(join(tmpdir(), 'steadylight-'));
beforeAll(() => runPython(new URL('pytorch_cases.py', import.meta.url), folder));
afterAll(() => rmSync(folder, { recursive: true }));

function example(prefix, { width, height }, name) {
  return new Float32Array(Uint8Array.from(readFileSync(join(folder, `${prefix}.${width}x${height}.${name}`))).buffer);
}

const run = (subject, size) => runNetwork(subject, size, example(subject.prefix, size, 'features'));

async function expectParity(subject, size, tolerances = TOLERANCES) {
  for (const [name, actual] of Object.entries(await run(subject, size))) {
    const expected = example(subject.prefix, size, name);
    const scale = expected.reduce((sum, value) => sum + Math.abs(value), 0) / expected.length;
    const errors = expected.map((value, i) => Math.abs(actual[i] - value) / scale);
    const what = `${subject.prefix} ${name} at ${size.width}x${size.height}`;
    const { mean, worst } = tolerances[subject.tier];
    expect(actual.length, what).toBe(expected.length);
    expect(errors.reduce((a, b) => a + b) / errors.length, what).toBeLessThan(mean);
    expect(
      errors.reduce((a, b) => Math.max(a, b)),
      what,
    ).toBeLessThan(worst);
  }
}

async function modelSubjects(resources, preset, options, create = createWgslNetworks) {
  const model = await loadModelFolder(join(folder, preset));
  const networks = await create(resources, [model.sampler, model.denoiser], { capacity, ...options });
  return ['sampler', 'denoiser'].map((name, i) => ({
    device: resources.device,
    network: networks[i],
    tier: options.tier,
    prefix: join(preset, name),
  }));
}

for (const tier of ['f16', 'f32', 'matrix']) {
  const deviceOptions = { minimal: tier === 'f32' };

  for (const preset of MODEL_PRESETS) {
    gpuTest(
      `${preset} in ${tier} matches PyTorch as the size changes, with no allocation`,
      async ({ resources }) => {
        const subjects = await modelSubjects(resources, preset, { tier });
        const { bytes } = resources;
        for (const size of preset === 'large' ? SIZES.slice(1) : SIZES) {
          for (const subject of subjects) await expectParity(subject, size);
        }
        expect(resources.bytes).toBe(bytes);
      },
      deviceOptions,
    );
  }

  // Only 3x3 convolutions use matrices.
  for (const form of tier === 'matrix' ? ['3x3', 'concatenation of three'] : FORMS) {
    gpuTest(
      `${form} in ${tier} matches PyTorch with the largest tiles`,
      async ({ device, resources }) => {
        const graph = parseGraph(form, readFileSync(join(folder, `${form}.onnx`)));
        const [network] = await createWgslNetworks(resources, [graph], { tier, capacity, kernelFor: kernelAt4k });
        for (const size of tier === 'matrix' ? SIZES.slice(1) : SIZES)
          await expectParity({ device, network, tier, prefix: form }, size);
      },
      deviceOptions,
    );
  }
}

/** ONNX Runtime adds up all of an output's products in one f16 sum. */
const LIBRARY_TOLERANCES = { ...TOLERANCES, f16: { mean: 0.015, worst: 0.15 } };

// ONNX Runtime keeps its first device, so these all share one.
for (const backend of [onnx, tfjs]) {
  const create = (...rest) => createLibraryNetworks(backend, ...rest);
  const [, smallest, wide] = SIZES;

  for (const tier of backend.tiers) {
    for (const preset of MODEL_PRESETS) {
      gpuTest(`${preset} on ${backend.name} in ${tier} matches PyTorch`, async ({ resources }) => {
        const sizes = preset === 'fast' ? [wide, smallest, wide] : [smallest];
        const subjects = await modelSubjects(resources, preset, { tier, capacity: sizes[0] }, create);
        for (const size of sizes) {
          for (const subject of subjects) await expectParity(subject, size, LIBRARY_TOLERANCES);
        }
      });
    }
  }

  for (const form of FORMS) {
    gpuTest(`${form} on ${backend.name} matches PyTorch`, async ({ device, resources }) => {
      const graph = parseGraph(form, readFileSync(join(folder, `${form}.onnx`)));
      const [network] = await create(resources, [graph], { tier: 'f32', capacity: wide });
      await expectParity({ device, network, tier: 'f32', prefix: form }, wide);
    });
  }
}

gpuTest('the same input gives the same bits, whatever ran before and whatever the tiles', async ({ resources }) => {
  const [sampler, denoiser] = await modelSubjects(resources, 'fast', { tier: 'f16' });
  const [, retiled] = await modelSubjects(resources, 'fast', { tier: 'f16', kernelFor: kernelAt4k });
  const bitsOf = async (subject) =>
    Buffer.concat(Object.values(await run(subject, SIZES[2])).map(({ buffer }) => Buffer.from(buffer)));
  const first = await bitsOf(denoiser);
  await run(sampler, capacity);
  await run(denoiser, capacity);
  expect(first.equals(await bitsOf(denoiser))).toBe(true);
  expect(first.equals(await bitsOf(retiled))).toBe(true);
});
