import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/node/package-path.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';
import { expectRefusal, runCli, runForJson } from './run-cli.ts';

const RENDER = 'render cornell -o f#.pfm --size 9x7 --frames 2 --bounces 1 --sampling uniform';

/** A copy of the built package with every dependency but the two libraries. */
function withoutLibraries() {
  const root = temporaryFolder();
  for (const name of ['dist', 'package.json']) cpSync(packagePath(name), join(root, name), { recursive: true });
  symlinkSync(packagePath('models'), join(root, 'models'));
  mkdirSync(join(root, 'node_modules'));
  for (const name of readdirSync(packagePath('node_modules'))) {
    if (!/onnxruntime|tensorflow/.test(name))
      symlinkSync(packagePath('node_modules', name), join(root, 'node_modules', name));
  }
  return root;
}

for (const [backend, tier] of [
  ['onnx', 'f16'],
  ['tfjs', 'f32'],
]) {
  test(`--backend ${backend} renders in ${tier}`, async () => {
    const summary = await runForJson(temporaryFolder(), `${RENDER} --backend ${backend}`);
    expect(summary).toMatchObject({ files: ['f0.pfm', 'f1.pfm'], samples: 9 * 7 * 4 * 2, tier });
  });
}

test('without the libraries the entry points load, and a render says what to install', async () => {
  const cwd = withoutLibraries();
  const code = `
    import 'steadylight';
    import { onnx } from 'steadylight/onnx';
    import { tfjs } from 'steadylight/tfjs';
    console.log(onnx.name, tfjs.name);`;
  expect(String(execFileSync(process.execPath, ['--input-type=module', '--eval', code], { cwd }))).toBe('onnx tfjs\n');
  const options = { cli: join(cwd, 'dist/cli.js') };
  expectRefusal(await runCli(cwd, `${RENDER} --backend onnx`, options), 1, 'npm install onnxruntime-web');
  expectRefusal(await runCli(cwd, `${RENDER} --backend tfjs`, options), 1, 'npm install @tensorflow/tfjs-core');
});
