import sharp from 'sharp';
import { expect, test } from 'vitest';
import { convergedPixels, difference, downloadOf, WIDTH } from '../viewer-page.ts';
import { drag, freshPixels, home, page, parameters, set } from './shared-page.ts';

test('the split shows two methods, each as it is alone, and is dragged without tracing', async () => {
  const alone = { accumulate: home };
  for (const method of ['raw', 'taa']) {
    await set('Method', method);
    alone[method] = await freshPixels();
  }
  expect(difference(alone.raw, home)).toBeGreaterThan(0.2);
  const expectSides = (pixels, left, split, right) => {
    const expected = home.map((_, i) => alone[Math.floor(i / 3) % WIDTH < split ? left : right][i]);
    expect(difference(pixels, expected)).toBeLessThan(0.02);
  };
  await page.click('#settings-toggle');
  await page.click('#compare');
  expectSides(await freshPixels(), 'raw', WIDTH / 2, 'taa');
  await page.selectOption('#left-method', 'taa');
  await page.selectOption('#right-method', 'accumulate');
  await freshPixels();
  await drag([400, 300], [400 + WIDTH / 4, 300]);
  const shown = await convergedPixels(page);
  expectSides(shown, 'taa', 0.75 * WIDTH, 'accumulate');
  expect(await page.locator('#sides output').allTextContents()).toEqual(['1 spp × 2', '2 spp']);
  await page.click('#save');
  const png = sharp((await downloadOf(page, '#save-png')).bytes);
  expect(difference(await png.removeAlpha().raw().toBuffer(), shown)).toBeLessThan(0.02);
  await page.press('#divider', 'ArrowLeft');
  await parameters(({ compare, split }) => compare === 'taa' && split === '0.73');

  const undo = await set('Stop at', '18');
  await convergedPixels(page);
  expect(await page.locator('#sides output').allTextContents(), 'only the reference goes on').toEqual([
    '1 spp × 16',
    '18 spp',
  ]);
  await undo();
  await page.press('#canvas', 'c');
  expect(difference(await freshPixels(), home)).toBe(0);
});
