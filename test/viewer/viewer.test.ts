import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RAMP_STOPS } from '../../src/display/ramp.ts';
import { BUILTIN_SCENES } from '../../src/scene/builtin/index.ts';
import {
  centreOf,
  convergedPixels,
  difference,
  downloadOf,
  drop,
  emptyDoomedShaders,
  failureText,
  frameCount,
  glowingSquares,
  holdBackScene,
  mean,
  PATIENCE_MS,
  pixelAt,
  setControl,
  startViewerSite,
  TINY,
  waitForScene,
  watchFrames,
} from './viewer-page.ts';

let site = null;
beforeAll(async () => {
  site = await startViewerSite();
});
afterAll(() => site?.close());

describe('on the showcase', () => {
  let page = null;
  let first = null;
  beforeAll(async () => {
    // The networks pad each side to 32, so no image costs them less.
    page = await site.open({ ...TINY, size: '32x32' }, watchFrames);
    first = await convergedPixels(page);
    await page.click('#settings-toggle');
  });
  afterAll(() => page?.close());

  test('the first image is well exposed and colourful, and then the viewer idles', async () => {
    expect(mean(first)).toBeGreaterThan(60);
    expect(mean(first)).toBeLessThan(170);
    expect(new Set(first).size).toBeGreaterThan(100);
    const [red, , blue] = pixelAt(first, 16, 1);
    expect(red, 'the wall is terracotta').toBeGreaterThan(blue + 20);
    expect(await page.innerText('#statistics')).toContain('32x32 · scale 1 · 4 spp · converged');
    await page.evaluate(async () => {
      for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame);
    });
    expect(await frameCount(page)).toBe(2);
  });

  test('a drag moves the camera, and Recentre brings the same image back', async () => {
    await page.mouse.move(400, 300);
    await page.mouse.down();
    await page.mouse.move(405, 300);
    await page.mouse.up();
    expect(difference(await convergedPixels(page), first)).toBeGreaterThan(10);
    await page.click('#reset');
    expect(difference(await convergedPixels(page), first)).toBe(0);
  });

  test('the raw samples and the sample map are shown on request, with a legend', async () => {
    await page.click('button[value=raw]');
    const raw = await convergedPixels(page);
    expect(difference(raw, first)).toBeGreaterThan(3);
    expect(Math.abs(mean(raw) - mean(first))).toBeLessThan(25);
    await page.selectOption('[name=sampling]', 'uniform');
    await page.click('button[value=sample-map]');
    expect(new Set(await convergedPixels(page))).toEqual(new Set(RAMP_STOPS[4]));
    expect(await page.innerText('#legend')).toContain('Paths traced');
    await page.click('button[value=image]');
  });

  test('each library is fetched only when it is chosen, and gives the image of the built-in engine', async () => {
    const scripts = () =>
      page.evaluate(() => performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js')).length);
    await page.click('#reset');
    const builtIn = await convergedPixels(page);
    for (const backend of ['tfjs', 'onnx', 'wgsl']) {
      const before = await scripts();
      await page.selectOption('[name=backend]', backend);
      expect(difference(await convergedPixels(page), builtIn), backend).toBeLessThan(0.1);
      expect(await page.inputValue('[name=backend]'), await page.innerText('#notice')).toBe(backend);
      expect((await scripts()) > before, backend).toBe(backend !== 'wgsl');
    }
  });

  test('another model takes over with no reload and no black frame', async () => {
    const fast = await convergedPixels(page);
    const start = await frameCount(page);
    await page.selectOption('[name=model]', 'small');
    const small = await convergedPixels(page);
    expect(difference(small, fast)).toBeGreaterThan(0);
    expect(Math.abs(mean(small) - mean(fast))).toBeLessThan(15);
    const frames = await page.evaluate((from) => shownFrames.slice(from).map((bytes) => [...bytes]), start);
    expect(frames.length).toBeGreaterThan(0);
    for (const bytes of frames) expect(mean(bytes.filter((_, i) => i % 4 < 3))).toBeGreaterThan(60);
    await page.waitForURL(/model=small/);
  });

  test('the benchmark times and scores four methods, and its report is saved', async () => {
    const before = await convergedPixels(page);
    await page.click('#benchmark-open');
    await page.selectOption('#benchmark-seconds', '5');
    await page.click('#benchmark-run');
    await page.waitForSelector('#benchmark-save', { timeout: PATIENCE_MS });
    const { rows } = JSON.parse((await downloadOf(page, '#benchmark-save')).bytes);
    expect(rows.map(({ row }) => row)).toEqual(['raw', 'taa', 'svgf', 'small']);
    for (const { frameMs, stagesMs } of rows) expect(Math.min(frameMs, stagesMs.trace)).toBeGreaterThan(0);
    const cells = await page.locator('#benchmark-table tr:last-child td').allTextContents();
    expect(Number(cells[1])).toBeCloseTo(rows[3].frameMs, 1);
    expect(rows[0].psnr).toBeGreaterThan(5);
    expect(rows[0].tpsnr).toBeGreaterThan(5);
    await page.keyboard.press('Escape');
    await page.click('#settings-toggle');
    expect(difference(await convergedPixels(page), before)).toBe(0);
  });

  test('a wrong file is named, as text, and the scene goes on', async () => {
    await page.selectOption('[name=method]', 'accumulate');
    await page.click('#reset');
    const before = await convergedPixels(page);
    for (const name of ['<b>broken.glb', '<b>broken.hdr']) {
      await drop(page, { [name]: 'neither a scene nor an image' });
      await page.locator('#notice-text', { hasText: name }).waitFor();
    }
    await drop(page, { 'sky.JPG': 'a photograph' });
    await page.locator('#notice-text', { hasText: /sky.JPG .* Give an .hdr/ }).waitFor();
    await page.click('#reset');
    expect(difference(await convergedPixels(page), before)).toBe(0);
  });

  test('the gallery has a picture of each scene, and opens one', async () => {
    await page.click('#scene');
    const pictures = page.locator('#scenes img');
    expect(await pictures.count()).toBe(Object.keys(BUILTIN_SCENES).length);
    await pictures.evaluateAll((all) =>
      Promise.all(all.map((img) => Object.assign(img, { loading: 'eager' }).decode())),
    );
    await page.getByRole('button', { name: 'Cornell' }).click();
    const box = await convergedPixels(page);
    const [left, right] = [2, 29].map((x) => pixelAt(box, x, 16));
    expect([left[0] > left[1], right[1] > right[0]], 'a red wall and a green one').toEqual([true, true]);
    await page.waitForURL(/scene=cornell/);
  });

  test('a dropped .glb, named as text, a picked .gltf with its side file and a panorama are shown', async () => {
    await drop(page, { '<b>green.glb': await glowingSquares([[0, 1, 0]]).glb() });
    await waitForScene(page, '<b>green');
    const [red, green] = centreOf(await convergedPixels(page));
    expect(green).toBeGreaterThan(red + 100);

    const { json, resources } = await glowingSquares([[1, 0, 0]]).gltf();
    const files = Object.entries({ 'red.gltf': JSON.stringify(json), ...resources });
    await page.setInputFiles(
      '#picker',
      files.map(([name, content]) => ({ name, mimeType: '', buffer: Buffer.from(content) })),
    );
    await waitForScene(page, 'red');
    const picked = centreOf(await convergedPixels(page));
    expect(picked[0]).toBeGreaterThan(picked[1] + 100);

    const blueTexels = Buffer.from(Float32Array.of(0, 0, 1, 0, 0, 1).buffer);
    await drop(page, { 'blue.pfm': Buffer.concat([Buffer.from('PF\n2 1\n-1\n'), blueTexels]) });
    await page.waitForFunction(() => document.querySelector('[name=env]').value === 'file');
    const sky = pixelAt(await convergedPixels(page), 1, 1);
    expect(sky[2]).toBeGreaterThan(sky[1] + 100);
  });

  test('rendering resumes after a lost device', async () => {
    const before = await convergedPixels(page);
    const lost = await page.evaluateHandle(() => device);
    await lost.evaluate((old) => old.destroy());
    await page.waitForFunction((old) => device !== old, lost);
    expect(difference(await convergedPixels(page), before)).toBeLessThan(5);
    expect(await page.innerText('#notice')).toContain('The GPU device was lost');
  });
});

function requestNoBufferUsage() {
  window.isDoomed = () => true;
  const { createBuffer } = GPUDevice.prototype;
  GPUDevice.prototype.createBuffer = function (descriptor) {
    return createBuffer.call(this, { ...descriptor, usage: 0 });
  };
}

test.each([
  ['no WebGPU', {}, /WebGPU is not available/, () => delete Navigator.prototype.gpu],
  ['an old browser', {}, /too old.*Chrome/, () => delete DataView.prototype.getFloat16],
  ['a GPU error', { method: 'accumulate' }, /The GPU reported an error/, requestNoBufferUsage, emptyDoomedShaders],
  ['a broken model', { model: 'broken' }, /model\.json of model "broken" is not JSON/],
  ['a missing scene', { scene: 'absent.glb' }, /absent\.glb.*404/],
  ['an unknown scene', { scene: 'attic' }, /no scene "attic".*showcase/],
  ['a bad option', { spp: '<i>many' }, /spp is .*<i>many/],
])('%s gives one message on the page', async (_, options, message, ...scripts) => {
  mkdirSync(join(site.folder, 'broken'), { recursive: true });
  writeFileSync(join(site.folder, 'broken', 'model.json'), '{');
  const page = await site.open({ ...TINY, scene: 'cornell', ...options }, ...scripts);
  expect(await failureText(page)).toMatch(message);
  await page.close();
});

test('on a software adapter the image is kept small until a size is chosen, and the page says why', async () => {
  const doomAll = () => void Object.assign(window, { isDoomed: () => true });
  const page = await site.open({ scene: 'cornell', method: 'accumulate', restSpp: 1 }, doomAll, emptyDoomedShaders);
  await convergedPixels(page);
  expect(await page.innerText('#notice')).toContain('runs WebGPU on the processor');
  expect(await page.innerText('#statistics')).toContain('167x125');
  await setControl(page, 'Image size', '0.03');
  await page.locator('#statistics', { hasText: '205x154' }).waitFor();
  await page.close();
});

function hideTimestamps() {
  const { has } = GPUSupportedFeatures.prototype;
  GPUSupportedFeatures.prototype.has = function (name) {
    return name !== 'timestamp-query' && has.call(this, name);
  };
}

describe('at 640x360, without timestamps', () => {
  const [STILL_FRAMES, FRAMES_AFTER_CUT] = [5, 2];
  let page = null;
  beforeAll(async () => {
    const cheap = { method: 'taa', spp: 1, bounces: 1, env: 'none', ground: false, exposure: 0 };
    const options = { ...cheap, scene: 'never.glb', size: '640x360', restSpp: STILL_FRAMES };
    page = await site.open(options, watchFrames, hideTimestamps, holdBackScene);
    const redAndGreen = glowingSquares([
      [1, 0, 0],
      [0, 1, 0],
    ]);
    await drop(page, { 'two.glb': await redAndGreen.glb() });
    await convergedPixels(page);
  });
  afterAll(() => page?.close());

  test('a scene takes over from a first one that never loads, and the page says that the scale is fixed', async () => {
    expect(await page.innerText('#notice')).toContain('no timestamp queries');
    expect(await page.innerText('#statistics')).toContain('no GPU timer · 640x360 · scale 0.75');
    expect(await page.locator('[name=scale] option').allTextContents()).toEqual(['1', '0.75', '0.5']);
  });

  test('a still image converges', async () => {
    const changes = await page.evaluate(() =>
      shownFrames.slice(1).map((bytes, k) => bytes.reduce((sum, byte, i) => sum + (byte - shownFrames[k][i]) ** 2, 0)),
    );
    expect(changes).toHaveLength(STILL_FRAMES - 1);
    expect(changes.at(-1)).toBeLessThan(changes[0] / 4);
  });

  test('a cut does not flash back, from either copy of the history', async () => {
    await setControl(page, 'Stop at', `${FRAMES_AFTER_CUT}`);
    await convergedPixels(page);
    const cut = await frameCount(page);
    await page.selectOption('[name=camera]', '1');
    await convergedPixels(page);
    const shades = await page.evaluate(() =>
      shownFrames.map((bytes) => {
        const [red, green] = [0, 1].map(
          (c) => bytes.filter((byte, i) => i % 4 === c && byte > bytes[i ^ 1] + 1).length,
        );
        return { red, green };
      }),
    );
    expect(shades).toHaveLength(cut + FRAMES_AFTER_CUT);
    for (const { red } of shades.slice(0, cut)) expect(red).toBeGreaterThan(40_000);
    for (const { red, green } of shades.slice(cut)) expect([red, green > 40_000]).toEqual([0, true]);
  });
});
