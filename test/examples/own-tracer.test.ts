import { expect } from 'vitest';
import { readImage } from '../../src/gpu/readback.ts';
import { Denoiser, Scorer } from '../../src/index.ts';
import { gpuTest, textureOf } from '../support/gpu.ts';
import { submitted, Tracer } from './own-tracer.ts';

const SIZE = { width: 96, height: 64 };
const FRAMES = 8;

gpuTest(
  'the example tracer gains at least 10 dB while it moves, on a device with no optional feature',
  async ({ device, resources }) => {
    const tracer = new Tracer(device, SIZE);
    const denoiser = await Denoiser.create({ device, size: SIZE, depthKind: 'distance', validate: true });
    const guidesAt = (encoder, k) => tracer.renderGuides(encoder, k / 15, (k - 1) / 15);
    let image = null;
    for (let k = 1; k <= FRAMES; k++) {
      image = submitted(device, (encoder) => {
        const { counts } = denoiser.begin(encoder, guidesAt(encoder, k));
        return denoiser.denoise(encoder, { radiance: tracer.trace(encoder, counts), counts });
      });
      denoiser.commit();
    }
    const traceEvenly = (spp) => {
      const counts = textureOf(resources, SIZE, 'r32uint', () => spp);
      const radiance = submitted(device, (encoder) => guidesAt(encoder, FRAMES) && tracer.trace(encoder, counts));
      return readImage(device, radiance);
    };
    const reference = await traceEvenly(1024);
    const psnr = (test) => new Scorer({ flip: false }).add(test, reference).psnr;
    const [raw, denoised] = [psnr(await traceEvenly(4)), psnr(await readImage(device, image))];
    console.log(`Raw ${raw.toFixed(1)} dB, denoised ${denoised.toFixed(1)} dB`);
    expect(denoised).toBeGreaterThan(raw + 10);
    expect(await denoiser.readProblems()).toEqual([]);
    denoiser.dispose();
  },
  { minimal: true },
);
