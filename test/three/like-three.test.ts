import sharp from 'sharp';
import * as THREE from 'three';
import { build } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ThreeRenderer } from '../../src/three/index.ts';
import { launchChromium } from '../support/chromium.ts';
import { gpuTest, testDevice } from '../support/gpu.ts';
import { buildCase, CASE_NAMES, SIZE } from './cases.ts';

let browser = null;
let page = null;
let rasterized = null;
let renderer = null;

/** A hidden mesh with every feature of the cases, so that they all share one set of shaders. */
function withAllFeatures(shown) {
  const map = new THREE.DataTexture(new Uint8Array(4), 1, 1);
  const materials = [
    new THREE.MeshBasicMaterial({ map, alphaTest: 0.5 }),
    new THREE.MeshLambertMaterial({ normalMap: map }),
  ];
  shown.scene.add(Object.assign(new THREE.Mesh(new THREE.BoxGeometry(), materials), { visible: false }));
  return shown;
}

beforeAll(async () => {
  const lib = { entry: 'test/three/page.ts', formats: ['iife'], name: 'page' };
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    build: { lib, write: false, minify: false },
  });
  browser = await launchChromium();
  page = await browser.newPage();
  await page.addScriptTag({ content: output[0].code });
  const { scene, camera } = withAllFeatures(buildCase(CASE_NAMES[0]));
  const settings = { device: await testDevice(), size: SIZE, method: 'accumulate', spp: 32, bounces: 1 };
  [rasterized, renderer] = await Promise.all([
    page.evaluate(() => window.rasterize()),
    ThreeRenderer.create({ ...settings, scene, camera, onWarning: expect.fail }),
  ]);
});

afterAll(async () => {
  renderer?.dispose();
  await browser?.close();
});

for (const name of CASE_NAMES) {
  gpuTest(`${name} looks as it does in three's WebGL renderer`, async () => {
    await Object.assign(renderer, withAllFeatures(buildCase(name))).renderAsync();
    const { data } = await renderer.readDisplayImage();
    const expected = rasterized[name];
    const errors = expected.map((byte, i) => Math.abs(byte - data[i])).filter((_, i) => i % 4 < 3);
    expect(new Set(expected).size).toBeGreaterThan(6);
    // The two smooth edges differently, so the worst pixels are left out.
    const worst = errors.sort((a, b) => a - b)[Math.floor(0.9 * errors.length)];
    // Under a tilted normal, the tracer makes up for the light that the triangle's plane hides.
    expect(worst).toBeLessThanOrEqual(/normal map|bump map/.test(name) ? 8 : 4);
  });
}

test('images, bitmaps and canvases give their stored bytes, and only a bitmap is not flipped', async () => {
  const bytes = [250, 10, 20, 255, 30, 200, 90, 255, 7, 77, 177, 255, 200, 100, 50, 0];
  const png = await sharp(Uint8Array.from(bytes), { raw: { width: 2, height: 2, channels: 4 } })
    .png()
    .toBuffer();
  const read = await page.evaluate(
    (url) => window.readTextures(url),
    `data:image/png;base64,${png.toString('base64')}`,
  );
  const flipped = [1, 0, 0, -1, 0, 1];
  expect(JSON.parse(JSON.stringify(read))).toEqual({
    image: { bytes, transform: flipped },
    bitmap: { bytes, transform: [1, 0, 0, 1, 0, 0] },
    // A canvas keeps no colour where it is clear.
    canvas: { bytes: [...bytes.slice(0, 12), 0, 0, 0, 0], transform: flipped },
  });
});

test('what PMREMGenerator and cube targets hold is read back the right way round', async () => {
  const errors = await page.evaluate(() => window.readTargets());
  for (const kind of ['cube', 'prefiltered', 'atlas']) expect(errors[kind], kind).toBeLessThan(0.06);
});

test('a compressed map is decoded, with its first row first', async () => {
  const rows = [0, 1, 1, 1];
  const expected = rows.flatMap((row) => Array(4).fill(row ? [0, 0, 255, 255] : [255, 0, 0, 255]));
  expect(await page.evaluate((given) => window.readBlocks(given), rows)).toEqual(expected.flat());
});
