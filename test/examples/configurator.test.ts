import sharp from 'sharp';
import { build, createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { openPage } from '../package/pages.ts';
import { launchChromium } from '../support/chromium.ts';

const CONFIG = { root: 'examples/configurator', configFile: false, logLevel: 'error' };

/** The shares of a picture's pixels that are clearly green, and clearly blue. */
async function shares(picture) {
  const bytes = await sharp(picture).removeAlpha().raw().toBuffer();
  const pixels = Array.from({ length: bytes.length / 3 }, (_, i) => bytes.subarray(3 * i, 3 * i + 3));
  const share = (has) => pixels.filter(has).length / pixels.length;
  return { green: share(([r, g, b]) => g > r + 15 && g > b), blue: share(([r, g, b]) => b > r + 15 && b > g + 10) };
}

test('the configurator builds, with the weights', async () => {
  const { output } = await build({ ...CONFIG, build: { write: false } });
  expect(output.filter(({ fileName }) => fileName.endsWith('.onnx'))).not.toEqual([]);
});

test('in development it shows a green chair, and a blue one once that is chosen', async () => {
  const server = await (await createServer({ ...CONFIG, server: { host: '127.0.0.1', port: 0 } })).listen();
  const browser = await launchChromium();
  onTestFinished(() => Promise.all([browser.close(), server.close()]));
  const context = await browser.newContext({ viewport: { width: 800, height: 480 }, deviceScaleFactor: 0.1 });
  // The page's loop is stepped by hand, so that the frames are few.
  await context.addInitScript(() => {
    window.requestAnimationFrame = (callback) => {
      window.step = () => delete window.step && callback(0);
    };
  });
  const { page, pictureWhen } = await openPage(context, server.resolvedUrls.local[0]);
  async function nextFrame() {
    await pictureWhen(() => Boolean(window.step));
    // The page's watcher would end the animation after two frames.
    await page.evaluate(() => Object.assign(window, { shownFrames: 0 }).step());
    return shares(await pictureWhen(() => Boolean(window.step)));
  }
  const first = await nextFrame();
  expect(first.green).toBeGreaterThan(0.03);
  expect(first.blue).toBeLessThan(0.01);
  await page.getByTitle('Midnight velvet').dispatchEvent('click');
  // The old colour fades from the history.
  await nextFrame();
  await nextFrame();
  const later = await nextFrame();
  expect(later.blue).toBeGreaterThan(2 * later.green);
});
