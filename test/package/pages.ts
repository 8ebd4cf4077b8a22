import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { expect } from 'vitest';
import { GltfBuilder } from '../support/gltf.ts';

export const CANVAS = '<link rel="icon" href="data:,"><canvas width="64" height="48"></canvas>';
/** Software rendering on a busy machine; no test measures time. */
const PATIENCE_MS = 400_000;

/** Gives stdout. A failure shows all that the program printed. */
export async function run(cwd, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd }).catch((error) =>
    expect.fail(`${error.message}\n${error.stdout}`),
  );
  return stdout;
}

/** A red square, under each of these names. */
export async function writeModels(folder, ...names) {
  const file = new GltfBuilder();
  file.addMesh({ material: file.material().setBaseColorFactor([0.8, 0.02, 0.02, 1]).setMetallicFactor(0) });
  for (const name of names) writeFileSync(join(folder, name), await file.glb());
}

/** The share of an encoded image's pixels that are clearly red. */
export async function redShare(image) {
  const bytes = await sharp(image).removeAlpha().raw().toBuffer();
  const red = bytes.filter((value, i) => i % 3 === 0 && value > 60 && value > 1.5 * bytes[i + 1]);
  return (3 * red.length) / bytes.length;
}

/**
 * Runs in the page. It reports the GPU's errors, counts the frames shown, and ends an animation after two. Whatever
 * asks for a device gets the same one, so that shaders compile once.
 */
function watchGpu() {
  window.shownFrames = 0;
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    window.device ??= requestDevice.call(this, descriptor).then((device) => {
      device.addEventListener('uncapturederror', ({ error }) => reportError(new Error(error.message)));
      return Object.assign(device, { destroy() {} });
    });
    return window.device;
  };
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    window.shownFrames++;
    return getCurrentTexture.call(this);
  };
  const request = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => {
    const canvas = document.querySelector('canvas');
    return request((ms) => canvas?.isConnected !== false && window.shownFrames < 2 && callback(ms));
  };
}

/** A page, with the `paths` that it fetches. A request to another origin is stopped, and counts as an error. */
export async function openPage(context, url) {
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const [paths, errors] = [[], []];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => paths.push(new URL(request.url()).pathname));
  await page.route(
    ({ origin }) => origin !== new URL(url).origin,
    (route) => errors.push(`Fetched ${route.request().url()}`) && route.abort(),
  );
  await page.addInitScript(watchGpu);
  await page.goto(url);

  /** Waits until `isDone` holds in the page and its GPU is idle, and gives the canvas as a PNG. Any error fails it. */
  async function pictureWhen(isDone) {
    const deadline = Date.now() + PATIENCE_MS;
    // Vite's development server may reload the page, which fails the call that is in it.
    while (errors.length === 0 && !(await page.evaluate(isDone).catch(() => false))) {
      if (Date.now() > deadline) errors.push('The page did not finish.');
      await page.waitForTimeout(100);
    }
    await page.evaluate(async () => (await window.device)?.queue.onSubmittedWorkDone());
    expect(errors.splice(0)).toEqual([]);
    const clip = await page.evaluate(() => document.querySelector('canvas').getBoundingClientRect().toJSON());
    return page.screenshot({ clip });
  }
  return { page, paths, pictureWhen };
}

/** The paths that a page fetches, and its canvas once it has shown a frame. */
export async function visit(context, url, isDone = () => window.shownFrames > 0) {
  const { page, paths, pictureWhen } = await openPage(context, url);
  try {
    return { paths, picture: await pictureWhen(isDone) };
  } finally {
    await page.close();
  }
}
