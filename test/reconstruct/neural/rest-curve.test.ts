import { expect, onTestFinished } from 'vitest';
import { readBuffer } from '../../../src/gpu/readback.ts';
import { Scorer } from '../../../src/metrics/scorer.ts';
import { loadModelFolder } from '../../../src/node/model-folder.ts';
import { loadNamedScene } from '../../../src/node/named-scene.ts';
import { Renderer } from '../../../src/pipeline/renderer.ts';
import { defaultViewpoint } from '../../../src/scene/camera.ts';
import { poseScene } from '../../../src/scene/pose.ts';
import { gpuTest } from '../../support/gpu.ts';

// docs/neural.md gives the values that reproduce its table.
const { REST_SCENE = 'cornell', REST_FRAMES = '32' } = process.env;
const FRAMES = Number(REST_FRAMES);
const SPP = 4;

gpuTest('at rest the neural image stays ahead of accumulate, and keeps improving', async ({ device }) => {
  const scene = await loadNamedScene(REST_SCENE);
  const renderer = await Renderer.create({
    device,
    scene,
    model: await loadModelFolder('fast'),
    environment: { radiance: [0, 0, 0] },
    size: { width: 48, height: 48 },
    spp: SPP,
    bounces: 4,
    editable: false,
  });
  onTestFinished(() => renderer.dispose());
  // The middle of a larger image. A whole scene in so few pixels would be all edges, and hide grain on its walls.
  const whole = defaultViewpoint(scene, poseScene(scene), 1).camera;
  const camera = { ...whole, projection: { type: 'perspective', yFovRadians: whole.projection.yFovRadians / 4 } };
  const imagesOf = async (view, count) => {
    const images = [];
    while (images.length < count) {
      view.render({ camera });
      images.push(await view.readImage());
    }
    return images;
  };
  const references = [];
  for (const seed of [1, 2]) {
    const view = await renderer.createView({ method: 'accumulate', spp: 256, seed });
    references.push((await imagesOf(view, Math.ceil((2 * SPP * FRAMES) / 256))).at(-1));
  }
  const neuralImages = await imagesOf(renderer, FRAMES);
  const plainImages = await imagesOf(await renderer.createView({ method: 'accumulate' }), FRAMES);
  const exposureEv = Math.log2(new Float32Array(await readBuffer(device, renderer.frame.metering))[0]);
  const [neural, plain] = [neuralImages, plainImages].map((images) =>
    images.map((image) => new Scorer({ exposureEv, flip: false }).add(image, ...references).psnr),
  );
  const leads = neural.map((psnr, k) => psnr - plain[k]);
  if (process.env.REST_FRAMES) {
    for (const [name, curve] of Object.entries({ neural, accumulate: plain })) {
      const shown = curve.filter((_, k) => Math.log2(k + 1) % 2 === 0).map((psnr) => psnr.toFixed(2));
      const falls = curve.map((psnr, k) => Math.max(...curve.slice(0, k + 1)) - psnr);
      const fall = Math.max(...falls);
      console.log(`${name}: ${shown.join(' ')}; falls ${fall.toFixed(2)} at frame ${falls.indexOf(fall) + 1}`);
    }
    console.log(`least lead: ${Math.min(...leads).toFixed(2)}`);
  }
  expect(Math.min(...leads)).toBeGreaterThan(0);
  expect(Math.min(...neural.slice(3))).toBeGreaterThan(neural[1]);
  expect(neural.at(-1)).toBeGreaterThan(neural[3] + 2);
});
