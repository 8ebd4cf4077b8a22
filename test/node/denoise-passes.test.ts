import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { assembleExr, newAttributes, packRows } from '../../src/image/exr/assemble.ts';
import { FrameFiles } from '../../src/node/denoise/input-file.ts';
import { findPasses, passLabels } from '../../src/node/denoise/passes.ts';
import { mendSilhouettes } from '../../src/node/denoise/silhouettes.ts';
import { bandColors } from '../../src/node/denoise/write-band.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

/** `layers` is like `RGB;depth.Z`: a letter for each channel of each layer. */
function passesOf(layers, choices = {}) {
  const names = layers
    .split(';')
    .flatMap((layer) => [...layer.split('.').at(-1)].map((end) => layer.replace(/[^.]*$/, end)));
  const channels = names.sort().map((name) => ({ name, type: 'half' }));
  const rows = { channels, width: 1, height: 1, bytes: new Uint8Array(2 * channels.length) };
  const chunks = [packRows(rows, { index: undefined, compression: 0, y: 0 })];
  const attributes = newAttributes(channels, { x: 0, y: 0, width: 1, height: 1 });
  const [path, files] = [join(temporaryFolder(), 'a.exr'), new FrameFiles()];
  writeFileSync(path, Buffer.concat(assembleExr([{ attributes, channels, chunks }], false)));
  onTestFinished(() => files.close());
  return findPasses(files, path, 0, choices);
}

test.each([
  ['RGBAZ', {}, ['R,G,B', null, null, 'Z', null]],
  ['RGB;img.RGBA;albedo.RGB;sh_normal.XYZ;depth.T', {}, ['R,G,B', 'albedo', 'sh_normal', 'depth', null]],
  [
    'Composite.Combined.RGBA;V.Combined.RGBA;V.DiffCol.RGB;V.GlossCol.RGB;V.Normal.XYZ;V.Depth.Z;V.Vector.XYZW',
    {},
    ['V.Combined', 'V.DiffCol + V.GlossCol', 'V.Normal', 'V.Depth', 'V.Vector'],
  ],
  [
    'V.Combined.RGBA;V.Denoising Albedo.RGB;V.Denoising Specular Albedo.RGB;V.GlossCol.RGB',
    {},
    ['V.Combined', 'V.Denoising Albedo + V.Denoising Specular Albedo', null, null, null],
  ],
  [
    'A.Combined.RGB;A.Depth.Z;A.Normal.XYZ;B.Combined.RGB;B.Depth.Z',
    { color: 'B.Combined' },
    ['B.Combined', null, null, 'B.Depth', null],
  ],
  [
    'V.Combined.L.RGB;V.Combined.R.RGB;V.Depth.L.Z;V.Depth.R.Z',
    { color: 'V.Combined.R' },
    ['V.Combined.R', null, null, 'V.Depth.R', null],
  ],
  ['C.RGB;N.xyz;mv.uv;motion.XY', { color: 'C', normal: 'none', motion: 'mv' }, ['C', null, null, null, 'mv']],
  ['RGB;motion.XY;aov.abc', { albedo: 'aov.c, aov.b, aov.a' }, ['R,G,B', 'aov.c,aov.b,aov.a', null, null, null]],
])('the passes of %s are found', (layers, choices, labels) => {
  expect(Object.values(passLabels(passesOf(layers, choices)))).toEqual(labels);
});

test('where Blender has denoised already, the noisy pass is read and Combined is replaced', () => {
  const { color, target, alpha } = passesOf('V.Combined.RGBA;V.Noisy Image.RGBA');
  expect([color.label, target.label, alpha]).toEqual(['V.Noisy Image', 'V.Combined', 'V.Combined.A']);
});

test("a partly covered pixel beside the background gets a miss's albedo and its surface's depth, and a crease does not", () => {
  const row = (...values) => Float32Array.from(values.flatMap((value) => [value, 0, 0, 0]));
  const [albedo, normal] = [row(0, 0.125, 0.5, 0.5, 0.5), row(0, 0.25, 1, 0.75, 1)];
  const depth = Float32Array.of(0, 2, 8, 9, 10);
  mendSilhouettes({ width: 5, height: 1, albedo, normal, depth });
  expect([albedo[4], albedo[12], ...depth]).toEqual([0.875, 0.5, 0, 8, 8, 9, 10]);
});

test('a mirror of the sky beside the background keeps an albedo of at most 1', () => {
  const albedo = Float32Array.of(0.25, 0.25, 0.25, 0, 0.875, 0.875, 0.875, 0);
  mendSilhouettes({ width: 2, height: 1, albedo, normal: Float32Array.of(0, 0, 0, 0, 0, 0, 0.04, 0) });
  expect([...albedo.subarray(4, 7)]).toEqual([1, 1, 1]);
});

test('colour is premultiplied by the alpha that is kept; clear pixels stay clear, and a glow stays', () => {
  const channels = [...'ABGR'].map((name) => ({ name, type: 'float' }));
  const planes = Float32Array.of(0.25, 0, 0, ...[1, 2, 3].flatMap(() => [1, 0, 1]));
  const rows = { channels, width: 3, height: 1, bytes: new Uint8Array(planes.buffer) };
  const colors = bandColors({
    moved: { rows, denoised: new Float32Array(12).fill(0.5) },
    channels: [...'RGB'],
    alpha: 'A',
  });
  expect([...colors]).toEqual([0.25, 0.25, 0.25, 0.25, 0, 0, 0, 0, 0.5, 0.5, 0.5, 0]);
});
