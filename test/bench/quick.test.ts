import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { quickTable, runQuickBenchmark } from '../../src/bench/quick.ts';
import { packagePath } from '../../src/node/package-path.ts';
import { gpuTest } from '../support/gpu.ts';

const TINY = { size: { width: 192, height: 128 }, seconds: 0.1 };

gpuTest('the quick benchmark scores and times four rows, at a size that fits its time', async ({ device }) => {
  const fractions = [];
  const report = await runQuickBenchmark({ device, ...TINY, onProgress: ({ fraction }) => fractions.push(fraction) });
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
  expect(report.size.width).toBeLessThan(TINY.size.width);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect(report.rows.map(({ row, pathsPerPixel }) => `${row} ${pathsPerPixel}`)).toEqual([
    'raw 4',
    'taa 4',
    'svgf 4',
    'fast 4',
  ]);
  const [raw, , , fast] = report.rows;
  expect(fast.psnr).toBeGreaterThan(raw.psnr);
  expect(fast.frameMs).toBeGreaterThan(fast.stagesMs.denoiser);
  const hash = createHash('sha256').update(readFileSync(packagePath('models/fast/denoiser.onnx')));
  expect(report.modelHashes['fast/denoiser.onnx']).toBe(hash.digest('hex'));
  expect(quickTable(report).rows[0][2]).toBe(raw.psnr.toFixed(2));
});

gpuTest('an abort ends it, in the references and in the rows', async ({ device }) => {
  for (const abortAt of ['Tracing references', 'Rendering raw']) {
    const controller = new AbortController();
    const steps = [];
    const onProgress = ({ step }) => steps.push(step) && step === abortAt && controller.abort(new Error('stopped'));
    const running = runQuickBenchmark({ device, ...TINY, signal: controller.signal, onProgress });
    await expect(running).rejects.toThrow('stopped');
    expect(steps.indexOf(abortAt)).toBe(steps.length - 1);
  }
});
