// Every control, on one page with a scene that is quick to compile and to trace.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { decodeImage } from '../../src/image/decode.ts';
import { livelyScene } from './lively-scene.ts';
import {
  centreOf,
  convergedPixels,
  difference,
  downloadOf,
  drop,
  frameCount,
  glowingSquares,
  HEIGHT,
  holdBackScene,
  limitMemory,
  pixelAt,
  startViewerSite,
  TINY,
  videoFrames,
  WIDTH,
  waitForScene,
  watchFrames,
} from './viewer-page.ts';

const OPTIONS = {
  ...TINY,
  scene: 'lively.glb',
  method: 'accumulate',
  restSpp: 8,
  exposure: 0,
  play: false,
  turnSeconds: 0.2,
  turnDegrees: 90,
};

let site = null;
let page = null;
let home = null;
beforeAll(async () => {
  site = await startViewerSite();
  writeFileSync(join(site.folder, 'lively.glb'), await livelyScene());
  page = await site.open(OPTIONS, watchFrames, limitMemory, holdBackScene);
  home = await convergedPixels(page);
});
afterAll(() => site?.close());
beforeEach(() => page.keyboard.press('Escape'));

const colorAtCentre = async () => {
  const [red, green] = centreOf(await convergedPixels(page));
  return red > green + 100 ? 'red' : green > red + 100 ? 'green' : 'grey';
};
/** Starting again repeats the random numbers, so only a real change alters a pixel. */
async function freshPixels() {
  await page.click('#reset');
  return convergedPixels(page);
}
async function parameters(matches) {
  await page.waitForURL(({ searchParams }) => matches(Object.fromEntries(searchParams)));
  return Object.fromEntries(new URL(page.url()).searchParams);
}
/** Sets a control of the settings panel, and gives the function that sets it back. */
async function set(label, value) {
  if (await page.isHidden('#settings')) await page.click('#settings-toggle');
  const control = page.locator('#settings label', { hasText: new RegExp(`^${label}`) }).locator('input, select');
  const type = await control.evaluate((element) => element.type);
  const before = type === 'checkbox' ? await control.isChecked() : await control.inputValue();
  if (type === 'checkbox') await control.setChecked(value);
  else if (type === 'range') await control.fill(value);
  // A value from the URL leaves the menu once another is chosen.
  else
    await control
      .evaluate((menu, text) => menu.add(new Option(text)), String(value))
      .then(() => control.selectOption(String(value)));
  return () => set(label, before);
}
async function drag(from, to, options) {
  await page.mouse.move(...from);
  await page.mouse.down(options);
  await page.mouse.move(...to);
  await page.mouse.up(options);
}

test.each([
  ['Samples a pixel', '8'],
  ['Stop at', '4'],
  ['Bounces', '1'],
  ['Render scale', '0.5'],
  ['Camera', '-1'],
  ['Depth of field', '1'],
  ['Panorama', 'none'],
  ['Rotation', '90'],
  ['Intensity', '0.5'],
  ['Background', 'transparent'],
  ['Ground shadow', false],
  ['Tone map', 'agx'],
  ['Exposure', '-1'],
  ['Auto exposure', true],
])('%s changes the image, and back', async (label, value) => {
  const undo = await set(label, value);
  expect(difference(await freshPixels(), home)).toBeGreaterThan(0.02);
  await undo();
  expect(difference(await freshPixels(), home)).toBe(0);
});

test('every view has a legend and a picture of its own', async () => {
  await page.click('#settings-toggle');
  const views = await page
    .locator('[name=view] option')
    .evaluateAll((all) => all.map(({ value, text }) => [value, text]));
  const pictures = {};
  for (const [view, label] of views.toReversed()) {
    await page.selectOption('[name=view]', view);
    pictures[view] = await convergedPixels(page);
    if (view !== 'image') expect(await page.innerText('#legend')).toContain(label);
  }
  expect(await page.isHidden('#legend')).toBe(true);
  expect(centreOf(pictures.normal)[2], 'the square faces +z').toBe(255);
  // At rest, the views of motion error, reactivity and rejection are rightly all but black.
  expect(new Set(Object.values(pictures).map(String)).size).toBeGreaterThanOrEqual(views.length - 2);
});

test('variants are listed as text and chosen, and the timeline seeks, plays and pauses', async () => {
  const undo = await set('Variant', '0');
  expect(await colorAtCentre()).toBe('green');
  expect(await page.locator('[name=variant] option').allTextContents()).toEqual(['Default', '<i>Green']);
  await undo();
  await page.fill('#time', '1.5');
  expect([await colorAtCentre(), await page.innerText('#clock')]).toEqual(['grey', '1.50 / 2.00 s']);
  await parameters(({ time }) => time === '1.5');
  await page.press('#canvas', ' ');
  await page.waitForFunction(() => document.querySelector('#time').valueAsNumber < 1.5);
  await page.getByRole('button', { name: 'Pause' }).click();
  await page.fill('#time', '1.5');
  const play = await set('Animation', '-1');
  expect([await colorAtCentre(), await page.isHidden('#timeline')]).toEqual(['red', true]);
  await play();
});

test('the mouse, touch and keys move the camera as the address then tells', async () => {
  const touch = await page.context().newCDPSession(page);
  const swipe = async (from, to) => {
    for (const [type, xs] of Object.entries({ touchStart: from, touchMove: to, touchEnd: [] })) {
      await touch.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x, id) => ({ x, y: 300, id })) });
    }
  };
  const press = (key) => () => page.press('#canvas', key);
  const wheel = () => page.mouse.move(400, 300).then(() => page.mouse.wheel(0, -100));
  // The directions in which the camera and its target move along x, y and z.
  const moves = [
    ['arrow', press('ArrowLeft'), '-0- 000'],
    ['plus', press('+'), '00- 000'],
    ['wheel', wheel, '00- 000'],
    ['right drag', () => drag([400, 300], [400, 305], { button: 'right' }), '0+0 0+0'],
    ['one finger', () => swipe([400], [380]), '+0- 000'],
    ['W', press('w'), '00- 00-'],
    ['E', press('e'), '0+0 0+0'],
    ['A', press('a'), '-00 -00'],
    ['double click', () => page.mouse.dblclick(404, 296), '000 ++0'],
    ['drag in flight', () => drag([400, 300], [405, 300]), '000 -0+'],
    ['wheel in flight', wheel, '00- 00-'],
  ];
  for (const [name, move, expected] of moves) {
    if (name === 'drag in flight') await page.click('#fly');
    await page.press('#canvas', 'Home');
    await parameters(({ lookFrom }) => !lookFrom);
    await move();
    const { lookFrom, lookAt } = await parameters(({ lookFrom }) => lookFrom);
    const signs = (point, start) =>
      point
        .split(',')
        .map((x, i) => '-0+'[1 + Math.sign(x - start[i])])
        .join('');
    expect(`${signs(lookFrom, [0, 0, 4])} ${signs(lookAt, [0, 0, 0])}`, name).toBe(expected);
  }
  await page.press('#canvas', 'f');
  expect(await page.getAttribute('#fly', 'aria-pressed')).toBe('false');
});

test('the turntable turns until it is stopped', async () => {
  await freshPixels();
  const start = await frameCount(page);
  await page.click('#spin');
  await page.waitForFunction((count) => shownFrames.length > count + 6, start);
  await page.click('#spin');
  expect(difference(await convergedPixels(page), home)).toBeGreaterThan(0);
  await parameters(({ lookFrom, lookAt, spin }) => lookFrom && lookAt === '0,0,0' && !spin);
});

test('the split shows two methods, each as it is alone, and is dragged without tracing', async () => {
  const alone = { accumulate: home };
  for (const method of ['raw', 'taa']) {
    await set('Method', method);
    alone[method] = await freshPixels();
  }
  expect(difference(alone.raw, home)).toBeGreaterThan(0.2);
  const expectSides = (pixels, left, split, right) => {
    const isLeft = (i) => Math.floor(i / 3) % WIDTH < split;
    expect(
      difference(
        pixels,
        home.map((_, i) => (isLeft(i) ? alone[left] : alone[right])[i]),
      ),
    ).toBe(0);
  };
  await page.click('#settings-toggle');
  await page.click('#compare');
  expectSides(await freshPixels(), 'raw', WIDTH / 2, 'taa');
  await page.selectOption('#left-method', 'taa');
  await page.selectOption('#right-method', 'accumulate');
  await freshPixels();
  await drag([400, 300], [412, 300]);
  const shown = await convergedPixels(page);
  expectSides(shown, 'taa', WIDTH / 2 + 12, 'accumulate');
  expect(await page.locator('#sides output').allTextContents()).toEqual(['4 spp × 2', '8 spp']);
  await page.click('#save');
  expect(
    difference(
      await sharp((await downloadOf(page, '#save-png')).bytes)
        .removeAlpha()
        .raw()
        .toBuffer(),
      shown,
    ),
  ).toBe(0);
  await page.press('#divider', 'ArrowLeft');
  await parameters(({ compare, split }) => compare === 'taa' && split === '0.73');

  const undo = await set('Stop at', '72');
  await convergedPixels(page);
  expect(await page.locator('#sides output').allTextContents(), 'only the reference goes on').toEqual([
    '4 spp × 16',
    '72 spp',
  ]);
  await undo();
  await page.press('#canvas', 'c');
  expect(difference(await freshPixels(), home)).toBe(0);
});

test('the EXR holds linear radiance', async () => {
  await page.click('#save');
  const { name, bytes } = await downloadOf(page, '#save-exr');
  const { width, height, data } = await decodeImage(new Uint8Array(bytes), name);
  expect([name, width, height]).toEqual(['lively.exr', WIDTH, HEIGHT]);
  const centre = 4 * (WIDTH * (HEIGHT / 2) + WIDTH / 2);
  expect([...data.subarray(centre, centre + 4)]).toEqual([1, 0, 0, 1].map((value) => expect.closeTo(value, 2)));
});

test('the video swings about the scene for as long as asked, and can be cancelled', async () => {
  await page.click('#save');
  const { name, bytes } = await downloadOf(page, '#save-mp4');
  const { duration, frames } = await page.evaluate(videoFrames, { bytes: [...bytes], times: [0.01, 0.05] });
  expect([name, duration]).toEqual(['lively.mp4', expect.closeTo(0.2, 2)]);
  expect(difference(frames[0], home)).toBeLessThan(12);
  expect(difference(frames[1], home)).toBeGreaterThan(1.5 * difference(frames[0], home));

  await set('Length', '24');
  await set('Path', '360');
  await page.click('#save');
  await page.click('#save-mp4');
  await page.locator('#loading-step', { hasText: /Recording frame \d+ of 720/ }).waitFor();
  await page.click('#cancel');
  expect(difference(await convergedPixels(page), home)).toBe(0);
  expect(await page.isHidden('#notice')).toBe(true);
});

test('the plot shows the time of each stage, and the help lists the keys', async () => {
  await page.click('#statistics');
  await page.locator('#plot-stages li', { hasText: /trace\d+\.\d\d/ }).waitFor();
  const bars = await page.locator('#plot-bars').screenshot();
  expect((await sharp(bars).stats()).channels[1].max).toBeGreaterThan(150);
  await page.click('#statistics');
  expect(await page.isHidden('#plot')).toBe(true);
  await page.press('#canvas', '?');
  expect(await page.innerText('#help[open]')).toContain('W A S D');
});

test('at desktop and phone sizes every button is on the screen, and none covers another', async () => {
  await page.click('#compare');
  await convergedPixels(page);
  for (const [width, height] of [
    [360, 640],
    [740, 360],
    [1280, 720],
    [800, 600],
  ]) {
    await page.setViewportSize({ width, height });
    const misplaced = await page.locator(':is(.bar, #sides) :is(button, select, input):visible').evaluateAll((all) =>
      all
        .filter((each) => {
          const { left, right, top, bottom } = each.getBoundingClientRect();
          return ![left + 4, right - 4].every((x) => each.contains(document.elementFromPoint(x, (top + bottom) / 2)));
        })
        .map(({ outerHTML }) => outerHTML.slice(0, 40)),
    );
    expect(misplaced, `${width}x${height}`).toEqual([]);
  }
  await page.click('#compare');
});

test('a scene that is slow to load shows progress over the running one, and can be cancelled', async () => {
  await drop(page, { 'never.glb': '' });
  await page.locator('#loading-step', { hasText: 'Loading the scene' }).waitFor();
  await page.click('#cancel');
  expect(difference(await freshPixels(), home)).toBe(0);
  expect(await page.isHidden('#loading')).toBe(true);
});

test('a scene too large for memory gives way to the last one, and less memory lowers the scale', async () => {
  await set('Variant', '0');
  await page.press('#canvas', 'ArrowLeft');
  const before = await convergedPixels(page);
  await page.evaluate(() => Object.assign(memory, { failingDevices: 5 }));
  await drop(page, { 'huge.glb': await glowingSquares([[0, 0, 1]]).glb() });
  await page.locator('#notice-text', { hasText: /ran out of memory \(/ }).waitFor();
  expect(difference(await convergedPixels(page), before)).toBeLessThan(3);

  await page.evaluate(() => Object.assign(memory, { failingDevices: 1 }));
  await set('Method', 'taa');
  await page.locator('#notice-text', { hasText: 'ran out of memory, so the image is now scaled to 71%' }).waitFor();
  expect(await colorAtCentre()).toBe('green');
  expect(await page.innerText('#statistics')).toContain('34x23');
  await parameters(({ method, variant, lookFrom }) => method === 'taa' && variant === '0' && lookFrom);
  await page.click('#notice-close');
  expect(await page.isHidden('#notice')).toBe(true);
});

test('a folder is picked or dropped, with its side files in their own folders and its panorama', async () => {
  async function writeFolder(name, color, more = {}) {
    const { json, resources } = await glowingSquares([color]).gltf();
    const mesh = resources[json.buffers[0].uri];
    json.buffers[0].uri = '../data/mesh.bin';
    const files = {
      [`model/${name}.gltf`]: JSON.stringify(json),
      [`model/._${name}.gltf`]: '',
      'data/mesh.bin': mesh,
      'old/mesh.bin': '',
    };
    for (const [path, content] of Object.entries({ ...files, ...more })) {
      mkdirSync(dirname(join(site.folder, name, path)), { recursive: true });
      writeFileSync(join(site.folder, name, path), content);
    }
    return join(site.folder, name);
  }
  await page.click('#scene');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('#open-folder')]);
  await chooser.setFiles(await writeFolder('picked', [1, 0, 0]));
  await waitForScene(page, 'picked');
  expect(await colorAtCentre()).toBe('red');
  expect(await page.innerText('#statistics'), 'a new scene has all the memory').toContain('48x32');

  const sky = Buffer.concat([Buffer.from('PF\n2 1\n-1\n'), Buffer.from(Float32Array.of(0, 0, 1, 0, 0, 1).buffer)]);
  const files = [await writeFolder('dropped', [0, 1, 0], { 'Sky.PFM': sky })];
  const browser = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await browser.send('Input.dispatchDragEvent', {
      type,
      x: 400,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  await waitForScene(page, 'dropped');
  expect(await colorAtCentre()).toBe('green');
  expect(pixelAt(await convergedPixels(page), 1, 1)[2]).toBeGreaterThan(200);
});

test('a link brings back the camera, the time and the comparison, and the image follows the window', async () => {
  const link = { time: 1.5, lookFrom: '0,9,4', lookAt: '0,9,0', compare: 'raw', size: 'window', megapixels: 0.01 };
  await page.close();
  page = await site.open({ ...OPTIONS, ...link, spp: 1, bounces: 1, restSpp: 1 });
  const [red, green] = (await convergedPixels(page)).subarray(3 * (300 * 800 + 380));
  expect(red).toBeGreaterThan(green + 100);
  expect(await page.innerText('#statistics')).toContain('118x89');
  expect(await page.isVisible('#divider')).toBe(true);
  await page.setViewportSize({ width: 100, height: 80 });
  await page.locator('#statistics', { hasText: '100x80' }).waitFor({ state: 'attached' });
});
