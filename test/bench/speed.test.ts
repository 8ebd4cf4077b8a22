import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { speedTables } from '../../src/bench/speed/tables.ts';
import { packagePath } from '../../src/node/package-path.ts';
import { expectRefusal, runCli, runForJson } from '../cli/run-cli.ts';

const folder = mkdtempSync(join(tmpdir(), 'steadylight-'));
afterAll(() => rmSync(folder, { recursive: true }));

const QUICK = '--models fast --repeats 2 --seconds 0 --warm-up 0.05';
const sum = (values) => values.reduce((a, b) => a + b, 0);
const expectNear = (value, expected) => expect(value / expected).toBeCloseTo(1, 3);

describe('a run at a tiny size', () => {
  let report = {};
  beforeAll(async () => {
    writeFileSync(join(folder, 'broken.glb'), 'not a scene');
    const sizes = '--size 24x16 --frame-sizes 24x16 --bounces 2 --triangles 200';
    const what = '--sections limits,networks,frames,loading --peers oidn --focus moving-occluder';
    report = await runForJson(
      folder,
      `bench speed moving-occluder=1,1,1 broken.glb ${what} ${sizes} ${QUICK} -o s.json`,
    );
  });

  test('says what it ran on, and writes what it prints', () => {
    const denoiser = createHash('sha256')
      .update(readFileSync(packagePath('models/fast/denoiser.onnx')))
      .digest('hex');
    expect(report).toMatchObject({
      formatVersion: 1,
      adapter: expect.stringMatching(/./),
      tier: expect.stringMatching(/f32|f16|matrix/),
      versions: { 'oidn-web': expect.stringMatching(/^0\.4\./), 'three-gpu-pathtracer': expect.any(String) },
      models: { fast: { denoiser } },
    });
    expect(JSON.parse(readFileSync(join(folder, 's.json'), 'utf8'))).toEqual(report);
  });

  test('lists what it could not measure, with the cause', () => {
    expect(report.omissions.filter(({ reason }) => !reason.includes('which this GPU lacks'))).toEqual([
      { what: 'oidn-web', reason: expect.stringContaining('--oidn') },
      { what: 'frames: broken', reason: expect.stringContaining('broken.glb') },
    ]);
  });

  test('has a median between the least and the most of every spread', () => {
    const spreads = [];
    JSON.stringify(report, (_, value) => (value?.median === undefined ? value : void spreads.push(value)));
    expect(spreads.length).toBeGreaterThan(30);
    for (const { min, median, max, count } of spreads)
      expect(0 <= min && min <= median && median <= max && count > 0).toBe(true);
  });

  test('counts the paths, allocations and memory of a frame', () => {
    const [frame] = report.frames;
    expect(report.frames).toHaveLength(1);
    expect(frame).toMatchObject({ scene: 'moving-occluder', bounces: 2, spp: 4, allocations: 0, wallMs: { count: 2 } });
    expectNear((frame.pathsPerSecond.max * frame.wallMs.min) / 1000, 24 * 16 * 4);
    expect(frame.stages.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['guides', 'sampler', 'denoiser', 'display']),
    );
    expect(frame.untracedMs.max).toBeLessThan(frame.gpuMs.max);
    for (const { name, boundBytes } of frame.stages) {
      expect(boundBytes, name).toBeGreaterThan(0);
      expect(boundBytes, name).toBeLessThan(frame.viewBytes + frame.sceneBytes);
    }
    expect(report.poses.map(({ scene }) => scene)).toEqual(['moving-occluder']);
  });

  test("has layers that add up to their network, and to the frame's stage", () => {
    const tiers = report.limits.map(({ kind }) => kind).slice(1);
    for (const network of ['sampler', 'denoiser']) {
      const rows = report.networks.filter((row) => row.network === network);
      expect(rows.map(({ tier }) => tier)).toEqual(tiers);
      for (const { flop, layers } of rows) {
        expect(sum(layers.map((layer) => layer.flop))).toBe(flop);
        expect(report.frames[0].stages.find(({ name }) => name === network).flop).toBe(flop);
      }
    }
    // The sampler's stem is 2x2 with stride 2, from 16 channels to 16, on the image padded to 32x32.
    expect(report.networks[0].layers[0].flop).toBe(2 * 2 * 2 * 16 * 16 * 16 * 16);
  });

  test('loads the scenes in focus and a generated one', () => {
    expect(report.loading.map(({ scene }) => scene)).toEqual(['moving-occluder', 'generated']);
    expect(report.loading[1].triangles).toBe(200);
  });

  test('gives tables with no holes', () => {
    const tables = speedTables(report);
    expect(tables['layers-fast-f32'].rows.length).toBeGreaterThan(20);
    for (const { header, rows } of Object.values(tables))
      for (const row of rows) expect(row).toHaveLength(header.length);
    expect(JSON.stringify(tables)).not.toMatch(/NaN|undefined|Infinity|null/);
  });
});

test.each([
  ['--sections frame', 2, /Use limits, presets/],
  ['--frame-sizes 64x64,big', 2, /like 1280x720/],
  ['--bounces 4,0', 2, /bounces is 0/],
  ['cornell=bright', 2, /environment is "bright"/],
  ['cornell --focus kitchen', 2, /"kitchen".*cornell/],
  ['missing.glb', 1, /missing\.glb/],
  ['--oidn nowhere', 1, /nowhere/],
  ['-o nowhere/speed.json', 1, /nowhere/],
])('refuses %s before it measures', async (options, status, message) => {
  expectRefusal(await runCli(folder, `bench speed ${options}`), status, message);
});

test('fails, and writes nothing, when nothing could be measured', async () => {
  writeFileSync(join(folder, 'empty.glb'), '');
  const result = await runCli(folder, `bench speed empty.glb --sections frames ${QUICK} -o none.json`);
  expectRefusal(result, 1, /Nothing could be measured.*empty\.glb/);
  expect(existsSync(join(folder, 'none.json'))).toBe(false);
});

test('the peer tracer loads, which it does not with every three-mesh-bvh that its manifest allows', () => {
  const script = "console.log(typeof (await import('three-gpu-pathtracer/webgpu')).WebGPUPathTracer)";
  expect(execFileSync(process.execPath, ['-e', script], { cwd: packagePath(), encoding: 'utf8' })).toBe('function\n');
});
