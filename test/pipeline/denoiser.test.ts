import { expect } from 'vitest';
import { mat4 } from 'wgpu-matrix';
import { readImage } from '../../src/gpu/readback.ts';
import { Denoiser, defaultViewpoint, orbit, poseScene } from '../../src/index.ts';
import { submitted } from '../examples/own-tracer.ts';
import { gpuTest, textureOf } from '../support/gpu.ts';
import { openRenderer } from './harness.ts';
import { denoiseFrame, hostFrames, openDenoiser, SIZE, upload } from './host.ts';

const uploadAll = async (gpu, edits) => (await hostFrames(gpu)).map((frame) => upload(gpu, frame, edits));

gpuTest("given our own tracer's images, it gives the renderer's counts and image, bit for bit", async (gpu) => {
  const { device } = gpu;
  const renderer = await openRenderer(gpu);
  const denoiser = await openDenoiser(gpu, {
    size: renderer.settings.size,
    sampling: 'adaptive',
    depthKind: 'in-motion',
  });
  const viewpoint = defaultViewpoint(renderer.scene, poseScene(renderer.scene), 1);
  for (const turn of [0, 0.02, 0.04, 0.04, 0.04]) {
    const { camera } = orbit(viewpoint, turn);
    const isStill = renderer.render({ camera }).stillFrames > 0;
    const { albedo, normal, motion } = renderer.frame.guides;
    const { radiance, counts } = renderer.frame.samples;
    const guides = { albedo, normal, motion, isStill, camera: { viewFromWorld: mat4.inverse(camera.worldFromView) } };
    const request = submitted(device, (encoder) => denoiser.begin(encoder, guides));
    expect(await readImage(device, request.counts)).toEqual(await readImage(device, counts));
    const image = submitted(device, (encoder) => denoiser.denoise(encoder, { radiance, counts }));
    denoiser.commit();
    expect(await readImage(device, image)).toEqual(await renderer.readImage());
  }
});

gpuTest('both calls only record: they submit, allocate and compile nothing', async (gpu) => {
  const denoiser = await openDenoiser(gpu, { sampling: 'adaptive' });
  const [{ guides, samples }] = await uploadAll(gpu);
  const encoder = gpu.device.createCommandEncoder();
  const calls = [];
  const makers = ['createBuffer', 'createTexture', 'createShaderModule', 'createCommandEncoder'];
  const spies = [[gpu.device.queue, 'submit'], ...makers.map((name) => [gpu.device, name])];
  for (const [owner, name] of spies)
    Object.defineProperty(owner, name, { value: () => calls.push(name), configurable: true });
  try {
    expect(denoiser.begin(encoder, { ...guides, spp: 2.5 }).total).toBe(2.5 * SIZE.width * SIZE.height);
    denoiser.denoise(encoder, samples);
    denoiser.commit();
  } finally {
    for (const [owner, name] of spies) delete owner[name];
  }
  gpu.device.queue.submit([encoder.finish()]);
  expect(calls).toEqual([]);
});

gpuTest('abandoned frames leave no trace; reset, cut and a lack of motion leave no history', async (gpu) => {
  const { device } = gpu;
  const frames = await uploadAll(gpu);
  const denoiser = await openDenoiser(gpu);
  const run = (frame, changes = {}, options = {}) =>
    denoiseFrame(device, denoiser, { ...frame, guides: { ...frame.guides, ...changes } }, options);
  const alone = await run(frames[1]);
  denoiser.reset();
  await run(frames[0]);
  const second = await run(frames[1], {}, { commit: false });
  expect(second).not.toEqual(alone);

  await run(frames[0], { cut: true }, { commit: false });
  submitted(device, (encoder) => denoiser.begin(encoder, frames[0].guides));
  denoiser.commit();
  expect(await run(frames[1])).toEqual(second);
  expect(await run(frames[1], { cut: true })).toEqual(alone);
  denoiser.reset();
  expect(await run(frames[1])).toEqual(alone);

  const unmoored = { motion: undefined, depth: undefined };
  expect(await run(frames[1], unmoored)).toEqual(await run(frames[1], { ...unmoored, cut: true }));
});

gpuTest('a count of 0 is unknown: what such a pixel holds changes nothing, and it is not black', async (gpu) => {
  const counts = (x, y) => ((x + y) % 3 ? 6 : 0);
  const denoiser = await openDenoiser(gpu);
  const [frame] = await hostFrames(gpu);
  const images = [];
  for (const filling of [0, 1000]) {
    const radiance = (_, { x, y }) => [...Array(3).fill(counts(x, y) ? 0.5 : filling), 1];
    const inputs = upload(gpu, frame, { counts, radiance, albedo: () => [1, 1, 1, 1] });
    images.push(await denoiseFrame(gpu.device, denoiser, inputs, { commit: false }));
  }
  expect(images[0]).toEqual(images[1]);
  expect(Math.min(...images[0].data)).toBeCloseTo(0.5, 2);
});

gpuTest('a frame that is open during a resize ends at its old size, and the old memory is then freed', async (gpu) => {
  const { device, resources } = gpu;
  const size = { width: 1, height: 1 };
  const [denoiser, fresh] = [await openDenoiser(gpu), await openDenoiser(gpu, { size })];
  const [{ guides, samples }] = await uploadAll(gpu);
  const encoder = device.createCommandEncoder();
  denoiser.begin(encoder, guides);
  await denoiser.resize(size);
  expect(denoiser.denoise(encoder, samples).width).toBe(SIZE.width);
  device.queue.submit([encoder.finish()]);
  denoiser.commit();

  const grey = textureOf(resources, size, 'rgba16float', () => [0.5, 0.5, 0.5, 1]);
  const tiny = { guides: { albedo: grey, normal: grey, camera: guides.camera }, samples: { radiance: grey } };
  expect((await denoiseFrame(device, denoiser, tiny)).data[0]).toBeCloseTo(0.5, 2);
  expect(denoiser.gpuBytes).toBe(fresh.gpuBytes);
});

gpuTest('the asynchronous calls give the same image, and a library back end asks for them', async (gpu) => {
  const { device } = gpu;
  const frames = await uploadAll(gpu);
  const runs = [];
  const backend = { name: 'tfjs', tiers: ['f32'], compile: async () => async () => runs.push('run') };
  const [recorded, awaited, library] = await Promise.all([{}, {}, { backend }].map((each) => openDenoiser(gpu, each)));
  for (const { guides, samples } of frames) {
    await awaited.beginAsync(guides);
    const image = await awaited.denoiseAsync(samples);
    awaited.commit();
    expect(await readImage(device, image)).toEqual(await denoiseFrame(device, recorded, { guides, samples }));
  }
  expect(() => library.begin(device.createCommandEncoder(), frames[0].guides)).toThrow('Call beginAsync');
  runs.length = 0;
  await library.beginAsync(frames[0].guides);
  const denoising = library.denoiseAsync(frames[0].samples);
  expect(() => library.commit()).toThrow('still being submitted');
  await denoising;
  expect(runs).toEqual(['run']);
});

gpuTest("bad input is refused by name, and the host's encoder stays usable", async (gpu) => {
  const { device, resources } = gpu;
  const denoiser = await openDenoiser(gpu);
  const [{ guides, samples }] = await uploadAll(gpu);
  const small = resources.texture('small', { width: 2, height: 2 }, 'rgba16float');
  const bytes = resources.texture('bytes', SIZE, 'rgba8unorm');
  submitted(device, (encoder) => {
    expect(() => denoiser.denoise(encoder, samples)).toThrow('Call begin');
    for (const [change, message] of [
      [{ albedo: undefined }, 'albedo texture is missing'],
      [{ motion: small }, 'motion texture is 2x2. Make it 64x40'],
      [{ normal: bytes }, 'encoded from 0 to 1'],
      [{ camera: undefined }, "or set normalSpace: 'view'"],
      [{ camera: { viewFromWorld: [1, 2, 3] } }, 'camera.viewFromWorld is [1,2,3]'],
      [{ normals: guides.normal }, 'Unknown option "normals"'],
      [{ spp: 0 }, 'spp is 0'],
    ])
      expect(() => denoiser.begin(encoder, { ...guides, ...change })).toThrow(message);
    denoiser.begin(encoder, guides);
    expect(() => denoiser.denoise(encoder, { ...samples, counts: guides.depth })).toThrow('has format r32float');
    denoiser.denoise(encoder, samples);
    expect(() => denoiser.denoise(encoder, samples)).toThrow('Call begin');
  });
  for (const [options, message] of [
    [{ size: undefined }, 'width is undefined'],
    [{ device: undefined }, 'Pass a GPUDevice'],
    [{ motionScale: [1] }, 'motionScale[1] is undefined'],
    [{ model: Promise.resolve() }, 'the awaited result'],
    [{ depthKind: 'z' }, 'depthKind is "z"'],
  ])
    await expect(Denoiser.create({ device, size: SIZE, ...options })).rejects.toThrow(message);
  denoiser.dispose();
  expect(() => denoiser.begin(device.createCommandEncoder(), guides)).toThrow('disposed');
  await expect(denoiser.resize({ width: 3, height: 3 })).rejects.toThrow('disposed');
});
