import { expect } from 'vitest';
import { defaultViewpoint, poseScene, Scorer } from '../../src/index.ts';
import { bilinearUpscale } from '../reconstruct/analytic-view.ts';
import { gpuTest } from '../support/gpu.ts';
import { openRenderer } from './harness.ts';

const SIZE = { width: 128, height: 72 };
const HALF = { width: 64, height: 36 };
const FRAMES = 32;
const LEAST_GAINS_DB = { taa: 2, svgf: 0.5, neural: 0.5 };

gpuTest('on a textured scene at rest, upscaling from 0.5 beats bilinear upscaling of each method', async (gpu) => {
  const renderer = await openRenderer(gpu);
  const { camera } = defaultViewpoint(renderer.scene, poseScene(renderer.scene), SIZE.width / SIZE.height);
  const atRest = async (settings, frames = FRAMES) => {
    await renderer.configure({ size: SIZE, renderScale: 1, spp: 4, seed: 0, ...settings });
    for (let frame = 0; frame < frames; frame++) renderer.render({ camera, cut: frame === 0 });
    return renderer.readImage();
  };
  const reference = (seed) => atRest({ method: 'accumulate', spp: 16, seed }, 8);
  const references = [await reference(1), await reference(2)];
  const psnr = (image) => new Scorer({ flip: false }).add(image, ...references).psnr;

  for (const [method, leastGainDb] of Object.entries(LEAST_GAINS_DB)) {
    const bilinear = psnr(bilinearUpscale(await atRest({ method, size: HALF }), SIZE));
    const temporal = psnr(await atRest({ method, renderScale: 0.5 }));
    console.info(`${method}: bilinear ${bilinear.toFixed(1)} dB, temporal ${temporal.toFixed(1)} dB`);
    expect(temporal, method).toBeGreaterThan(bilinear + leastGainDb);
  }
});
