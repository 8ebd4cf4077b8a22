import { expect } from 'vitest';
import { AutoExposure } from '../../../src/frame/exposure.ts';
import { readImage } from '../../../src/gpu/readback.ts';
import { submit } from '../../../src/gpu/recorder.ts';
import { Scorer } from '../../../src/metrics/scorer.ts';
import { ADAPTIVE_REST_FRAMES, Rest } from '../../../src/reconstruct/neural/rest.ts';
import { defaultViewpoint, orbit } from '../../../src/scene/camera.ts';
import { poseScene } from '../../../src/scene/pose.ts';
import { openRenderer } from '../../pipeline/harness.ts';
import { gpuTest, seededRandom, stageHarness, textureOf } from '../../support/gpu.ts';

const SIZE = { width: 19, height: 18 };

/** The stage alone. `step` takes functions of (x, y) for the samples, their counts and the denoised image. */
async function restHost(resources) {
  const { context, frames } = stageHarness(resources, SIZE);
  const [rest, exposure] = await Promise.all([Rest.create(context), AutoExposure.create(context)]);
  return async function step({ radiance, counts = () => 4, denoised, isStill = true, abort, ...request }) {
    const scope = resources.child();
    const image = textureOf(scope, SIZE, 'rgba32float', denoised);
    const samples = {
      radiance: textureOf(scope, SIZE, 'rgba32float', radiance),
      counts: textureOf(scope, SIZE, 'r32uint', counts),
    };
    submit(resources.device, (recorder) => {
      const frame = frames.begin(recorder, { size: SIZE, ...request });
      rest.record(frame, { samples, ...exposure.record(frame, samples), isStill }, image);
    });
    if (!abort) context.history.commit();
    const result = await readImage(resources.device, image);
    scope.dispose();
    return result;
  };
}

const grey = (value, alpha = 1) => [value, value, value, alpha];
const flat = (value, alpha) => () => grey(value, alpha);

gpuTest('the blend beats the plain mean in every frame, and recovers what the denoiser blurs', async (gpu) => {
  const step = await restHost(gpu.resources);
  const random = seededRandom(1);
  // The denoiser is right on the left, and wipes out the stripes on the right.
  const truthAt = (x, y) => (x < 10 ? 0.5 : 0.35 + 0.3 * (y % 2));
  const imageOf = (at) => ({
    ...SIZE,
    data: Float32Array.from({ length: 4 * SIZE.width * SIZE.height }, (_, i) => at(i >> 2)),
  });
  const truth = imageOf((i) => truthAt(i % SIZE.width, Math.floor(i / SIZE.width)));
  const psnr = (image) => new Scorer({ flip: false }).add(image, truth).psnr;
  const sums = new Float64Array(SIZE.width * SIZE.height);
  const radiance = (x, y) => {
    const value = 2 * random() * truthAt(x, y);
    sums[y * SIZE.width + x] += value;
    return grey(value);
  };
  const scores = [];
  for (let frames = 1; frames <= 128; frames++) {
    scores.push(psnr(await step({ radiance, denoised: flat(0.5) })));
    expect(scores.at(-1)).toBeGreaterThan(psnr(imageOf((i) => sums[i] / frames)));
  }
  expect(scores.at(-1)).toBeGreaterThan(scores[0] + 10);
});

gpuTest('a denoiser that drifts dark is corrected without grain, and a bright lamp comes to no harm', async (gpu) => {
  const step = await restHost(gpu.resources);
  const random = seededRandom(2);
  const lampAt = (x, y) => (y > 2 ? 0 : [3e4, 300][x % 2]);
  let data = new Float32Array();
  for (let k = 1; k <= 96; k++) {
    ({ data } = await step({
      radiance: (x, y) => grey(lampAt(x, y) || random()),
      denoised: (x, y) => grey(lampAt(x, y) * [1, 0.5][x % 2] || 0.5 - k / 2000),
    }));
    for (const x of [4, 6]) expect(data[4 * x] / 3e4).toBeCloseTo(1, 1);
  }
  const wall = [...data.filter((_, i) => i % 4 === 0).slice(7 * SIZE.width)];
  // The denoiser's mean is off by 0.032, and the samples' by 0.029.
  expect(Math.hypot(...wall.map((value) => value - 0.5)) / Math.sqrt(wall.length)).toBeLessThan(0.008);
});

gpuTest('alpha converges, bad samples stay out, and a pixel with none keeps the denoised value', async (gpu) => {
  const step = await restHost(gpu.resources);
  let data = new Float32Array();
  for (let k = 0; k < 48; k++) {
    const bad = [Number.NaN, Number.POSITIVE_INFINITY, 3e38][k % 3];
    const image = await step({
      radiance: (x, y) => (k % 4 === 1 && y === 0 && x > 9 ? grey(bad) : grey(0, 1)),
      counts: (x, y) => (x + y === 0 ? 0 : 4),
      denoised: flat(0, 0.5),
    });
    data = image.data;
    expect(data.every((value) => value >= 0 && Number.isFinite(value))).toBe(true);
  }
  expect(data[3]).toBe(0.5);
  expect(data.at(-1)).toBeGreaterThan(0.95);
});

gpuTest('an aborted frame leaves no trace; a move, a cut and a repeated number forget the rest', async (gpu) => {
  const [steady, troubled] = [await restHost(gpu.resources), await restHost(gpu.resources)];
  const before = (k) => ({ radiance: flat(1 + k / 10), denoised: flat(0.5), number: k });
  const after = { radiance: flat(4), denoised: flat(3) };
  for (const change of [{ isStill: false }, { cut: true }, { number: 3 }]) {
    for (let k = 0; k < 4; k++) {
      await troubled({ ...after, abort: true, isStill: k !== 2 });
      expect(await troubled(before(k))).toEqual(await steady(before(k)));
    }
    for (const request of [change, {}]) {
      await troubled({ ...after, ...request });
      expect(new Set((await steady({ ...after, ...request })).data)).toEqual(new Set([3, 1]));
    }
  }
});

gpuTest('a renderer pays for rest only once it rests, and then turns to uniform counts at full size', async (gpu) => {
  const renderer = await openRenderer(gpu, { size: SIZE });
  const viewpoint = defaultViewpoint(renderer.scene, poseScene(renderer.scene), 1);
  const stagesAt = async (angle) =>
    Object.keys((await renderer.render({ camera: orbit(viewpoint, angle).camera }).times).stagesMs);
  const distinctCounts = async () => new Set((await readImage(gpu.device, renderer.frame.samples.counts)).data).size;
  await stagesAt(0);
  const movingBytes = renderer.gpuBytes;
  const moving = await stagesAt(0.01);
  expect(moving).not.toContain('rest');
  expect(renderer.gpuBytes).toBe(movingBytes);

  expect(await stagesAt(0.01)).toContain('rest');
  const restingBytes = renderer.gpuBytes;
  expect(restingBytes).toBeGreaterThan(movingBytes);
  for (let k = 1; k < ADAPTIVE_REST_FRAMES; k++) await stagesAt(0.01);
  expect(await distinctCounts()).toBeGreaterThan(1);
  expect(await stagesAt(0.01)).not.toContain('sampler');
  expect(await distinctCounts()).toBe(1);

  expect(await stagesAt(0.02)).toEqual(moving);
  await stagesAt(0.02);
  expect(renderer.gpuBytes).toBe(restingBytes);

  await renderer.configure({ renderScale: 0.5, spp: 4 });
  const frames = Array.from({ length: ADAPTIVE_REST_FRAMES + 2 }, () => renderer.render({ camera: viewpoint.camera }));
  expect(frames.slice(-2)).toMatchObject([
    { scale: 0.5, spp: 4 },
    { scale: 1, spp: 1 },
  ]);
  await renderer.readImage();
  expect(await stagesAt(0)).toContain('rest');
});

gpuTest('with the shipped model, a still view stays ahead of accumulate and keeps improving', async (gpu) => {
  const renderer = await openRenderer(gpu, { size: { width: 32, height: 32 } });
  const { camera } = defaultViewpoint(renderer.scene, poseScene(renderer.scene), 1);
  // The middle of a larger image. A whole scene in so few pixels would be all edges, and hide grain on its walls.
  const request = { camera: { ...camera, projection: { type: 'perspective', yFovRadians: 0.15 } } };
  const imagesOf = async (changes, count) => {
    const view = await renderer.createView(changes);
    const images = [];
    while (images.length < count) images.push(view.render(request) && (await view.readImage()));
    return images;
  };
  const references = [];
  for (const seed of [1, 2]) references.push(...(await imagesOf({ method: 'accumulate', spp: 256, seed }, 1)));
  const psnrsOf = async (method) =>
    (await imagesOf({ method, spp: 4 }, 24)).map((image) => new Scorer({ flip: false }).add(image, ...references).psnr);
  const [neural, plain] = [await psnrsOf('neural'), await psnrsOf('accumulate')];
  expect(Math.min(...neural.map((psnr, k) => psnr - plain[k]))).toBeGreaterThan(0);
  expect(neural.at(-1)).toBeGreaterThan(neural[1] + 1);
});
