import { AutoExposure } from '../../../src/frame/exposure.ts';
import { readBuffer, readImage } from '../../../src/gpu/readback.ts';
import { submit } from '../../../src/gpu/recorder.ts';
import { Neural } from '../../../src/reconstruct/neural/neural.ts';
import { stageHarness, textureOf } from '../../support/gpu.ts';

const FORMATS = {
  albedo: 'rgba32float',
  normal: 'rgba32float',
  motion: 'rgba32float',
  radiance: 'rgba32float',
  counts: 'r32uint',
};

/** The neural method with a host's images. `step` takes a function of (x, y) for each, and gives the GPU's results. */
export async function neuralHost(resources, size, options) {
  const { device } = resources;
  const { context, frames } = stageHarness(resources, size);
  const [neural, exposure] = await Promise.all([Neural.create(context, options), AutoExposure.create(context)]);
  return async function step(images, { spp = 4, ...request } = {}) {
    const scope = resources.child();
    const textures = Object.entries(FORMATS).map(([name, format]) => [
      name,
      textureOf(scope, request.size ?? size, format, images[name]),
    ]);
    const { radiance, counts, ...guides } = Object.fromEntries(textures);
    const samples = { radiance, counts };
    const { placed, metering, image } = submit(device, (recorder) => {
      const frame = frames.begin(recorder, { size, ...request });
      const placed = neural.placeSamples(frame, guides, spp);
      const meters = exposure.record(frame, samples);
      return { placed, ...meters, image: neural.reconstruct(frame, { guides, samples, ...meters, isStill: false }) };
    });
    context.history.commit();
    const result = {
      image: (await readImage(device, image, request.size ?? size)).data,
      placed: placed && (await readImage(device, placed.counts, request.size ?? size)).data,
      exposure: new Float32Array(await readBuffer(device, metering))[0],
    };
    scope.dispose();
    return result;
  };
}
