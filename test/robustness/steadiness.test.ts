import { expect, onTestFinished, vi } from 'vitest';
import { Denoiser, defaultViewpoint, orbit, poseScene } from '../../src/index.ts';
import { openRenderer } from '../pipeline/harness.ts';
import { denoiseFrame } from '../pipeline/host.ts';
import { gpuTest, seededRandom, textureOf } from '../support/gpu.ts';
import { mean, pixelsOf } from '../tracer/harness.ts';

gpuTest('a dark area beside a bright one does not flicker', async ({ device, resources }) => {
  const [size, dark] = [{ width: 64, height: 32 }, 0.002];
  const denoiser = await Denoiser.create({ device, size, sampling: 'uniform', normalSpace: 'view' });
  onTestFinished(() => denoiser.dispose());
  const image = (texel) => textureOf(resources, size, 'rgba32float', texel);
  const [albedo, normal, motion] = [
    [0.5, 0.5, 0.5, 0],
    [0, 0, 1, 0],
    [0, 0, 0, 0],
  ].map((texel) => image(() => texel));
  const random = seededRandom(1);
  const darkPixels = pixelsOf(size).filter(([x]) => x < 16);
  const frames = [];
  for (let frame = 0; frame < 16; frame++) {
    // Exponential noise, whose mean change from frame to frame equals the light itself.
    const radiance = image((x) => [...Array(3).fill(-(x < 40 ? dark : 1) * Math.log(1 - random())), 1]);
    const { data } = await denoiseFrame(device, denoiser, {
      guides: { albedo, normal, motion },
      samples: { radiance },
    });
    frames.push(darkPixels.map(([x, y]) => data[4 * (y * size.width + x) + 1] / dark));
  }
  for (let frame = 8; frame < frames.length; frame++) {
    const [before, after] = [frames[frame - 1], frames[frame]];
    expect(Math.abs(mean(after) - 1)).toBeLessThan(0.1);
    expect(mean(after.map((value, i) => Math.abs(value - before[i])))).toBeLessThan(0.04);
  }
});

gpuTest('no frame waits for the shader compiler: in motion, at rest, or after a swap', async (gpu) => {
  const compileNow = vi.fn(gpu.device.createComputePipeline.bind(gpu.device));
  Object.defineProperty(gpu.device, 'createComputePipeline', { value: compileNow });
  const renderer = await openRenderer(gpu);
  const viewpoint = defaultViewpoint(renderer.scene, poseScene(renderer.scene), 1);
  for (const changes of [{}, { method: 'taa', renderScale: 0.5, ground: true, background: 'transparent' }]) {
    await renderer.configure(changes);
    for (const time of [0, 0.1, 0.1, 0.1])
      renderer.render({ camera: orbit(viewpoint, time).camera, animation: 0, time });
    await renderer.readDisplayImage();
  }
  expect(compileNow.mock.calls.map(([{ label }]) => label)).toEqual([]);
});
