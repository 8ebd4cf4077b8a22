import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { build, preview } from 'vite';
import { expect } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { GltfBuilder } from '../support/gltf.ts';

export const [WIDTH, HEIGHT] = [24, 32];
export const TINY = { size: `${WIDTH}x${HEIGHT}`, scale: 1, bounces: 2, restSpp: 8 };

/** Software rendering on a busy machine; no test measures time. */
export const PATIENCE_MS = 300_000;

/** Builds the viewer, serves it on loopback from a subfolder, and starts Chromium. `folder` is what is served. */
export async function startViewerSite() {
  const folder = mkdtempSync(join(tmpdir(), 'steadylight-viewer-'));
  const config = { configFile: 'vite.viewer.config.ts', logLevel: 'error', build: { outDir: folder } };
  await build(config);
  const server = await preview({ ...config, base: '/site/', appType: 'mpa', preview: { host: '127.0.0.1', port: 0 } });
  const browser = await launchChromium();
  const context = await browser.newContext({ viewport: { width: 800, height: 600 }, hasTouch: true });
  context.setDefaultTimeout(PATIENCE_MS / 5);
  const [address] = server.resolvedUrls.local;
  const strays = [];
  context.on(
    'request',
    (request) =>
      request
        .url()
        .replace(/^blob:.*/, address)
        .startsWith(address) || strays.push(request.url()),
  );
  context.on('weberror', (event) => strays.push(event.error().stack));
  return {
    folder,
    async open(options, ...initScripts) {
      const page = await context.newPage();
      for (const script of initScripts) await page.addInitScript(script);
      await page.goto(`${address}?${new URLSearchParams(options)}`);
      return page;
    },
    async close() {
      await browser.close();
      await server.close();
      rmSync(folder, { recursive: true });
      expect(strays, 'requests outside the site, and uncaught errors').toEqual([]);
    },
  };
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const difference = (a, b) => mean([...a].map((value, i) => Math.abs(value - b[i])));
const widthOf = (pixels) => pixels.length / (3 * HEIGHT);
export const pixelAt = (pixels, x, y) => [...pixels.subarray(3 * (y * widthOf(pixels) + x)).subarray(0, 3)];
export const centreOf = (pixels) => pixelAt(pixels, widthOf(pixels) / 2, HEIGHT / 2);
export const frameCount = (page) => page.evaluate(() => shownFrames.length);

/** Glowing squares side by side, each with a camera of its name in front of it. */
export function glowingSquares(colors, name = 'squares') {
  const file = new GltfBuilder();
  for (const [i, color] of colors.entries()) {
    const material = file.material().setBaseColorFactor([0, 0, 0, 1]).setEmissiveFactor(color);
    file
      .addMesh({ material })
      .setTranslation([20 * i, 0, 0])
      .setRotation([0, 0, Math.sin(0.1), Math.cos(0.1)]);
    file.addCamera(`${name} ${i}`).setTranslation([20 * i, 0, 4]);
  }
  return file;
}

export function waitForScene(page, name) {
  return page.locator('#scene-name', { hasText: name }).waitFor();
}

/** Sets a control of the settings panel, and gives the function that sets it back. */
export async function setControl(page, label, value) {
  if (await page.isHidden('#settings')) await page.click('#settings-toggle');
  const control = page
    .locator('#settings label:visible', { hasText: new RegExp(`^${label}`) })
    .locator('input, select');
  const before = await control.evaluate((input, wanted) => {
    // A menu lists a value from the URL only until another is chosen.
    if (input.options && ![...input.options].some(({ value }) => value === wanted)) input.add(new Option(wanted));
    const key = input.type === 'checkbox' ? 'checked' : 'value';
    const old = input[key];
    input[key] = wanted;
    for (const type of ['input', 'change']) input.dispatchEvent(new Event(type));
    return old;
  }, value);
  return () => setControl(page, label, before);
}

/** Clicks a button, and gives the name and bytes of the file that it saves. */
export async function downloadOf(page, button) {
  const [download] = await Promise.all([page.waitForEvent('download', { timeout: PATIENCE_MS }), page.click(button)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

export async function failureText(page) {
  await page.waitForSelector('body[data-state=failed] #failure', { timeout: PATIENCE_MS });
  return page.innerText('#failure-text');
}

/** Waits until the viewer idles, and gives the canvas's RGB bytes as the screen shows them. */
export async function convergedPixels(page) {
  await page.waitForSelector('body:is([data-state=converged], [data-state=failed])', { timeout: PATIENCE_MS });
  expect(await page.textContent('#failure-text')).toBe('');
  const clip = await page.locator('#canvas').boundingBox();
  const style = 'body > :not(#stage), #divider { display: none !important }';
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
  Object.assign(window, { shownFrames: [], inFlight: 0, mostInFlight: 0 });
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    const { canvas } = this;
    if (canvas.id !== 'canvas') return getCurrentTexture.call(this);
    window.device = this.getConfiguration().device;
    window.mostInFlight = Math.max(window.mostInFlight, ++window.inFlight);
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
    return onSubmittedWorkDone.call(this).finally(() => window.inFlight--);
  };
}

/** Runs in the page. A scene called never.glb then loads for ever. */
export function holdBackScene() {
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply: (post, worker, values) =>
      String(values[0]?.origin?.main?.path ?? values[0]?.origin).endsWith('never.glb') || post.apply(worker, values),
  });
}

/** Runs in the page. A device that `isDoomed` will show nothing, so it is spared the seconds that its shaders take. */
export function emptyDoomedShaders() {
  const { createComputePipelineAsync } = GPUDevice.prototype;
  GPUDevice.prototype.createComputePipelineAsync = function (descriptor) {
    if (!isDoomed(this)) return createComputePipelineAsync.call(this, descriptor);
    const module = this.createShaderModule({ code: '@compute @workgroup_size(1) fn main() {}' });
    return createComputePipelineAsync.call(this, { ...descriptor, compute: { module } });
  };
}

/** Runs in the page. Each device that next makes a texture reports an error of the first class named in `faults`. */
export function injectFaults() {
  window.faults = [];
  const failed = new WeakSet();
  window.isDoomed = (device) => failed.has(device) || faults.length > 0;
  const { createTexture, pushErrorScope, popErrorScope } = GPUDevice.prototype;
  let memoryScope = null;
  GPUDevice.prototype.pushErrorScope = function (filter) {
    memoryScope = filter === 'out-of-memory' ? {} : null;
    pushErrorScope.call(this, filter);
  };
  GPUDevice.prototype.popErrorScope = function () {
    const caught = memoryScope?.error;
    memoryScope = null;
    return popErrorScope.call(this).then((error) => caught ?? error);
  };
  GPUDevice.prototype.createTexture = function (descriptor) {
    if (!failed.has(this) && faults.length > 0) {
      failed.add(this);
      const error = new window[faults.shift()]('Injected');
      if (memoryScope && error instanceof GPUOutOfMemoryError) memoryScope.error = error;
      else queueMicrotask(() => this.dispatchEvent(new GPUUncapturedErrorEvent('uncapturederror', { error })));
    }
    // As after a real failure, all that uses the texture is then invalid.
    return createTexture.call(this, failed.has(this) ? { ...descriptor, usage: 0 } : descriptor);
  };
}
