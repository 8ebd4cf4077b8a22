import { expect } from 'vitest';
import { mat4 } from 'wgpu-matrix';
import { TextureUsage } from '../../src/gpu/flags.ts';
import { readImage } from '../../src/gpu/readback.ts';
import { haltonJitter } from '../../src/reconstruct/taa/jitter.ts';
import { TemporalAntialiaser } from '../../src/reconstruct/taa/standalone-taa.ts';
import { gpuTest, textureOf } from '../support/gpu.ts';
import { largestError, pixelOf, psnr, rasterise, reds, supersampled } from './analytic-view.ts';

const SIZE = { width: 24, height: 20 };
const HALF = { width: 12, height: 10 };

async function create(resources, options = {}) {
  const antialiaser = await TemporalAntialiaser.create(resources.device, { size: SIZE, ...options });
  resources.own({ destroy: () => antialiaser.dispose() });
  const render = (frame, { commit = true } = {}) => {
    const encoder = resources.device.createCommandEncoder();
    const output = antialiaser.record(encoder, frame);
    resources.device.queue.submit([encoder.finish()]);
    if (commit) antialiaser.commit();
    return readImage(resources.device, output);
  };
  return { antialiaser, render };
}

function flatFrame(resources, grey, size = SIZE) {
  return {
    color: textureOf(resources, size, 'rgba16float', () => [grey, grey, grey, 1]),
    depth: textureOf(resources, size, 'r32float', () => 5),
    motion: textureOf(resources, size, 'rg32float', () => [0, 0]),
  };
}

function depthBuffer({ device, resources }, format, depthClearValue) {
  const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING;
  const texture = resources.own(device.createTexture({ size: SIZE, format, usage }));
  const stencil = format.includes('stencil') ? { stencilLoadOp: 'clear', stencilStoreOp: 'store' } : {};
  const depth = { view: texture.createView(), depthClearValue, depthLoadOp: 'clear', depthStoreOp: 'store' };
  const encoder = device.createCommandEncoder();
  encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment: { ...depth, ...stencil } }).end();
  device.queue.submit([encoder.finish()]);
  return texture;
}

for (const size of [SIZE, HALF]) {
  gpuTest(
    `a host's jittered ${size.width}x${size.height} frames converge to an anti-aliased edge`,
    async ({ resources }) => {
      const scene = (x, y) => (x + 0.37 * y < 15 ? { color: 0.9, depth: 2 } : { color: 0.1 });
      const { antialiaser, render } = await create(resources, { upscale: size !== SIZE });
      const scores = [];
      for (let i = 0; i < 48; i++) {
        const { samples, guides } = rasterise(resources, scene, SIZE, { size, jitterPx: antialiaser.jitterPx });
        const image = await render({ color: samples.radiance, motion: guides.motion });
        if (i % 47 === 0) scores.push(psnr(image, supersampled(scene, SIZE)));
      }
      expect(scores[1]).toBeGreaterThan(scores[0] + 10);
    },
  );
}

for (const [format, clipFromView] of [
  ['depth24plus-stencil8', mat4.perspective(1, 1.2, 0.1, 100)],
  ['depth32float', mat4.perspectiveReverseZ(1, 1.2, 0.1)],
  ['depth16unorm', mat4.ortho(-1, 1, -1, 1, 0, 10)],
]) {
  gpuTest(`a ${format} buffer is unprojected, and a camera that moves closer keeps history`, async (gpu) => {
    const { device, resources } = gpu;
    const { antialiaser, render } = await create(resources, { upscale: true, debug: true });
    const isRejected = async (viewDepth, cameraZ) => {
      const stored =
        (clipFromView[14] - viewDepth * clipFromView[10]) / (clipFromView[15] - viewDepth * clipFromView[11]);
      const camera = { clipFromView, viewFromWorld: mat4.translation([0, 0, -cameraZ]) };
      await render({ ...flatFrame(resources, 0.5), depth: depthBuffer(gpu, format, stored), camera });
      expect(largestError([...(await readImage(device, antialiaser.depth)).data], viewDepth)).toBeLessThan(0.01);
      return pixelOf(await readImage(device, antialiaser.debugImages.rejection), 9, 9)[0];
    };
    expect([await isRejected(5, 5), await isRejected(3, 3), await isRejected(2, 3)]).toEqual([1, 0, 1]);
  });
}

gpuTest('motion in clip space is converted, and history is found where the surface was', async ({ resources }) => {
  const { render } = await create(resources, { uvFromMotion: [0.5, -0.5], colorCorrection: false });
  const bar = (top) => textureOf(resources, SIZE, 'rgba16float', (_, y) => Array(4).fill(+(y >= top && y < top + 5)));
  for (let i = 0; i < 8; i++) await render({ ...flatFrame(resources, 0), color: bar(2) });
  const motion = textureOf(resources, SIZE, 'rg32float', () => [0, (-2 * 5) / SIZE.height]);
  const image = await render({ ...flatFrame(resources, 0), motion });
  expect(pixelOf(image, 9, 9)[0]).toBeGreaterThan(0.75);
  expect(pixelOf(image, 9, 14)[0]).toBe(0);
});

gpuTest(
  'only a commit advances the jitter and the history, and a reset or a reactive mask drops it',
  async ({ resources }) => {
    const { antialiaser, render } = await create(resources, { colorCorrection: false });
    const grey = async (value, more, options) =>
      reds(await render({ ...flatFrame(resources, value), ...more }, options))[0];
    await grey(1);
    antialiaser.commit();
    await grey(100, {}, { commit: false });
    expect(antialiaser.jitterPx).toEqual(haltonJitter(1));
    expect(await grey(0.5)).toBeCloseTo(0.75, 2);
    expect(await grey(0.125, { reactive: textureOf(resources, SIZE, 'r32float', () => 1) })).toBeCloseTo(0.125, 3);
    antialiaser.reset();
    expect(antialiaser.jitterPx).toEqual(haltonJitter(0));
    expect(await grey(0.25)).toBeCloseTo(0.25, 3);
  },
);

gpuTest('bad textures and options are refused by name before anything is recorded', async (gpu) => {
  const { device, resources } = gpu;
  const { antialiaser } = await create(resources);
  const good = flatFrame(resources, 1);
  const untouchable = new Proxy({}, { get: () => expect.unreachable('Something was recorded.') });
  const unreadable = resources.texture('normal', SIZE, 'rgba16float', { usage: TextureUsage.COPY_DST });
  for (const [change, message] of [
    [{ color: flatFrame(resources, 1, HALF).color }, /color texture is 12x10. Make it 24x20/],
    [{ motion: good.depth }, /motion texture has format r32float/],
    [{ depth: undefined }, /depth texture is missing/],
    [{ normal: unreadable }, /normal texture cannot be read/],
    [{ objectId: good.depth }, /objectId texture has format/],
    [{ depth: depthBuffer(gpu, 'depth32float', 1) }, /camera is missing/],
    [{ camera: { clipFromView: new Float32Array(16), viewFromWorld: mat4.identity() } }, /camera.clipFromView/],
  ]) {
    expect(() => antialiaser.record(untouchable, { ...good, ...change })).toThrow(message);
  }
  const upscaler = (await create(resources, { upscale: true })).antialiaser;
  const tooSmall = flatFrame(resources, 1, { width: 11, height: 10 });
  expect(() => upscaler.record(untouchable, tooSmall)).toThrow(/11x10. Make it from 12x10 to 24x20/);
  antialiaser.dispose();
  expect(() => antialiaser.record(untouchable, good)).toThrow(/disposed/);
  for (const [options, message] of [
    [{ gamma: 3 }, /gamma is 3/],
    [{ correction: 'snap' }, /correction is "snap"/],
    [{ size: { width: 0, height: 4 } }, /size.width is 0/],
    [{ jitter: { period: 0.5 } }, /period is 0.5/],
  ]) {
    await expect(TemporalAntialiaser.create(device, { size: SIZE, ...options })).rejects.toThrow(message);
  }
});
