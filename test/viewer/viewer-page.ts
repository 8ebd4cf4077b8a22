import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import sharp from 'sharp';
import { build, preview } from 'vite';
import { expect } from 'vitest';

const CHROMIUM_FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  // Optimising ONNX Runtime's WebAssembly would take a core for half a minute.
  '--js-flags=--liftoff-only',
];
/** Software rendering on a busy machine; no test measures time. */
const PATIENCE_MS = 300_000;

/** Builds the viewer, serves it on loopback from a subfolder, and starts Chromium. `folder` is what is served. */
export async function startViewerSite() {
  const folder = mkdtempSync(join(tmpdir(), 'steadylight-viewer-'));
  const config = { configFile: 'vite.viewer.config.ts', logLevel: 'error', build: { outDir: folder } };
  await build(config);
  const server = await preview({ ...config, base: '/site/', appType: 'mpa', preview: { host: '127.0.0.1', port: 0 } });
  const executablePath = process.env.STEADYLIGHT_CHROMIUM ?? chromiumOnPath();
  const browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  const context = await browser.newContext({ viewport: { width: 800, height: 600 }, hasTouch: true });
  context.setDefaultTimeout(PATIENCE_MS / 5);
  return {
    folder,
    async open(options, ...initScripts) {
      const page = await context.newPage();
      for (const script of initScripts) await page.addInitScript(script);
      await page.goto(`${server.resolvedUrls.local[0]}?${new URLSearchParams(options)}`);
      return page;
    },
    async close() {
      await browser.close();
      await server.close();
      rmSync(folder, { recursive: true });
    },
  };
}

function chromiumOnPath() {
  const paths = process.env.PATH.split(delimiter).map((directory) => join(directory, 'chromium'));
  return paths.find(existsSync) ?? expect.fail('Install Chromium, or set STEADYLIGHT_CHROMIUM to its path.');
}

export async function failureText(page) {
  await page.waitForSelector('body[data-state=failed] #failure');
  return page.innerText('#failure-text');
}

/** Waits until the viewer idles, and gives the canvas's RGB bytes as the screen shows them. */
export async function convergedPixels(page) {
  await page.waitForSelector('body:is([data-state=converged], [data-state=failed])', { timeout: PATIENCE_MS });
  expect(await page.textContent('#failure-text')).toBe('');
  const clip = await page.locator('#canvas').boundingBox();
  const style = 'body > :not(canvas) { display: none !important }';
  return sharp(await page.screenshot({ clip, style }))
    .removeAlpha()
    .raw()
    .toBuffer();
}

/** Drops files, given by name, on the page. */
export async function drop(page, files) {
  const entries = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]);
  const dataTransfer = await page.evaluateHandle((given) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of given) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, entries);
  await page.dispatchEvent('#canvas', 'drop', { dataTransfer });
}

/** Runs in the page. Keeps the canvas's RGBA bytes after every frame in `shownFrames`, and the GPU's device. */
export function watchFrames() {
  Object.assign(window, { shownFrames: [], mostInFlight: 0 });
  let inFlight = 0;
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    const { canvas } = this;
    window.device = this.getConfiguration().device;
    window.mostInFlight = Math.max(window.mostInFlight, ++inFlight);
    // The frame is submitted before this task's microtasks run.
    queueMicrotask(() => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      window.shownFrames.push(copy.getImageData(0, 0, canvas.width, canvas.height).data);
    });
    return getCurrentTexture.call(this);
  };
  const { onSubmittedWorkDone } = GPUQueue.prototype;
  GPUQueue.prototype.onSubmittedWorkDone = function () {
    return onSubmittedWorkDone.call(this).finally(() => inFlight--);
  };
}
