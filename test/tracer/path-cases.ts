import { expect, vi } from 'vitest';
import { readImage } from '../../src/gpu/readback.ts';
import { Recorder, submit } from '../../src/gpu/recorder.ts';
import { GLASS } from '../../src/scene/builtin/scene-builder.ts';
import { box, plane, quad, sphere } from '../../src/scene/builtin/shapes.ts';
import { lookAt } from '../../src/scene/camera.ts';
import { gpuTest } from '../support/gpu.ts';
import {
  channelOf,
  lookDownAt,
  mean,
  openScene,
  PERSPECTIVE,
  pixelsOf,
  relativeError,
  relativeNoise,
  sceneWith,
  WHITE_SKY,
} from './harness.ts';

const FRONT = lookAt([0, 0, 4], [0, 0, 0], PERSPECTIVE);
const FLAT = lookAt([0, 0, 4], [0, 0, 0], { type: 'orthographic', halfHeight: 1 });
const INSIDE = lookAt([0.1, 0.2, 0.3], [1, 1, 0], PERSPECTIVE);

/** Walls of radiance 1 and albedo 1/2, in which n bounces give 2 - 2^-n. */
const GLOWING_ROOM = sceneWith((builder) => {
  builder.add(box([2, 2, 2]), builder.emitter([1, 1, 1], { baseColor: [0.5, 0.5, 0.5], doubleSided: true }));
});

gpuTest('each bounce in a glowing room adds its term of the series', async ({ resources }) => {
  const { render } = await openScene(resources, GLOWING_ROOM, { environment: WHITE_SKY });
  for (const bounces of [0, 1, 2, 12]) {
    const { radiance } = await render(INSIDE, { counts: 128, bounces });
    expect(relativeError(radiance, 2 - 0.5 ** bounces)).toBeLessThan(0.01);
  }
});

gpuTest('pools that are refilled many times lose no path, and give the same bytes', async ({ resources }) => {
  const { render } = await openScene(resources, GLOWING_ROOM);
  const request = { counts: 700, bounces: 3, frame: { number: 0 } };
  const { radiance } = await render(INSIDE, request);
  for (const value of channelOf(radiance)) expect(Math.abs(value / 1.875 - 1)).toBeLessThan(0.02);
  expect((await render(INSIDE, request)).radiance).toEqual(radiance);
});

gpuTest('last rays are left out only where they would find no light', async ({ resources }) => {
  // Lamps behind the mirror give no light, but make too many to try a ray against.
  const images = [];
  for (const hasManyLamps of [false, true]) {
    const scene = sceneWith((builder) => {
      builder.add(quad(20), builder.material({ metallic: 1, roughness: 0 }));
      const lamp = builder.emitter([2, 2, 2], { doubleSided: true });
      builder.add(quad(0.8), lamp, { translation: [0.4, 0.3, 6], rotation: [0.1, 0.3, 0.3, 0.9] });
      builder.add(quad(0.6), lamp, { translation: [-0.5, -0.4, 5], scale: [-1, 1, 1] });
      if (hasManyLamps) builder.add(sphere(1, 8), lamp, { translation: [0, 0, -5] });
    });
    const { render } = await openScene(resources, scene);
    images.push(channelOf((await render(FLAT, { counts: 64, bounces: 1 })).radiance));
  }
  expect(mean(images[0])).toBeGreaterThan(0.3);
  expect(images[0]).toEqual(images[1]);
});

gpuTest(
  'white matte, metal and glass vanish in a white furnace, also under very uneven counts',
  async ({ resources }) => {
    const scene = sceneWith((builder) => {
      builder.add(box([3, 0.2, 3], [0, -0.9, 0]), builder.matte([1, 1, 1]));
      builder.add(box([1, 1.5, 1], [-0.7, 0, 0]), builder.material({ metallic: 1, roughness: 0.5 }));
      builder.add(sphere(0.6, 16), builder.material(GLASS), { translation: [0.6, 0, 0] });
    });
    const { render } = await openScene(resources, scene, { environment: WHITE_SKY, size: { width: 24, height: 24 } });
    for (const counts of [16, (x, y) => ((x + 3 * y) % 37 === 0 ? 700 : 1 + (x % 3))]) {
      const { radiance } = await render(FRONT, { counts, bounces: 32 });
      expect(relativeError(radiance, 1)).toBeLessThan(0.01);
    }
  },
);

gpuTest('counts are traced exactly, across batches and in a frame smaller than the capacity', async ({ resources }) => {
  const size = { width: 19, height: 17 };
  const environment = { radiance: [0.25, 0.5, 2] };
  const { render, view } = await openScene(
    resources,
    sceneWith(() => {}),
    { environment, size },
  );
  const counts = (x, y) => ((x + y) % 3 === 0 ? 0 : (x * y) % 23 === 1 ? 16_384 : 1 + ((7 * x + y) % 900));
  let total = 0;
  for (const frameSize of [size, { width: 1, height: 1 }, { width: 17, height: 3 }]) {
    const images = await render(FRONT, { counts, frame: { size: frameSize } });
    const expected = pixelsOf(frameSize).map(([x, y]) => counts(x, y));
    expect([...images.counts]).toEqual(expected);
    // The mean's division rounds, by far less than the share of one sample.
    const colors = expected.flatMap((count) => (count ? [0.25, 0.5, 2, 1] : [0, 0, 0, 0]));
    expect([...images.radiance]).toEqual(colors.map((value) => expect.closeTo(value, 5)));
    expect(channelOf(images.radiance, 3)).toEqual(expected.map(Math.sign));
    total += expected.reduce((sum, count) => sum + count);
  }
  expect(total).toBeGreaterThan(2 * 2 ** 17);
  expect(await view.readTracedPaths()).toBe(total);

  const cut = await render(FRONT, { counts: 4, request: { total: 101 } });
  expect(cut.counts.reduce((sum, count) => sum + count)).toBe(101);
  await expect(render(FRONT, { counts: 20_000 })).rejects.toThrow(/largest sample count is 20000/);
});

gpuTest('the seed, the frame and the stream decide the bytes', async ({ device, resources }) => {
  const { render, view, frames, viewOf, requestOf } = await openScene(resources, GLOWING_ROOM);
  const trace = async (frame, stream) => (await render(INSIDE, { counts: 3, bounces: 3, frame, stream })).radiance;
  const first = await trace({ number: 5, seed: 1 }, 0);
  expect(await trace({ number: 6, seed: 1 }, 0)).not.toEqual(first);
  expect(await trace({ number: 5, seed: 2 }, 0)).not.toEqual(first);
  expect(await trace({ number: 5, seed: 1 }, 1)).not.toEqual(first);

  const recorder = new Recorder(device.createCommandEncoder());
  const frame = frames.begin(recorder, { size: { width: 8, height: 8 }, number: 5, seed: 1 });
  view.renderGuides(frame, viewOf(INSIDE));
  device.queue.submit([recorder.flush().finish()]);
  const later = submit(device, (recorder) => view.trace({ ...frame, recorder }, requestOf(3), { bounces: 3 }));
  expect((await readImage(device, later.radiance)).data).toEqual(first);
});

gpuTest('samples are stratified within a frame and across frames', async ({ resources }) => {
  // It covers 5/16 of the width of the fifth column.
  const scene = sceneWith((builder) => {
    builder.add(quad(10), builder.emitter([1, 1, 1]), { translation: [5 / 64 - 5, 0, 0] });
  });
  const { render } = await openScene(resources, scene);
  const edge = async (options) => channelOf((await render(FLAT, options)).radiance).filter((_, i) => i % 8 === 4);
  expect(await edge({ counts: 16 })).toEqual(Array(8).fill(5 / 16));
  for (const value of await edge({ counts: 13 })) expect(Math.abs(13 * value - (13 * 5) / 16)).toBeLessThan(2);
  const frames = [];
  for (let number = 0; number < 4; number++) frames.push(await edge({ counts: 4, frame: { number } }));
  expect(frames[0].map((_, y) => mean(frames.map((column) => column[y])))).toEqual(Array(8).fill(5 / 16));

  const point = (x) => edge({ counts: 2, pixelSampling: 'point', frame: { jitter: () => [x, 0] } });
  expect(await point(-0.2)).toEqual(Array(8).fill(1));
  expect(await point(-0.17)).toEqual(Array(8).fill(0));
});

gpuTest('the lens blurs what is out of focus, and the near plane hides what is before it', async ({ resources }) => {
  const scene = sceneWith((builder) => builder.add(quad(10), builder.emitter([1, 1, 1]), { translation: [-5, 0, 0] }));
  const { render } = await openScene(resources, scene);
  const beside = async (camera) => (await render(camera, { counts: 256, pixelSampling: 'point' })).radiance[4 * 4];
  expect(await beside({ ...FLAT, lens: { apertureRadius: 0.25, focusDistance: 4 } })).toBe(0);
  // The blur's radius is 0.25, and the edge lies half of that from its centre.
  const segment = 1 / 3 - Math.sqrt(3) / (4 * Math.PI);
  expect(await beside({ ...FLAT, lens: { apertureRadius: 0.25, focusDistance: 2 } })).toBeCloseTo(segment, 1.6);
  expect(mean(channelOf((await render({ ...FRONT, near: 3.99 }, { counts: 1 })).radiance))).toBe(0.5);
  expect(mean(channelOf((await render({ ...FRONT, near: 4.01 }, { counts: 1 })).radiance))).toBe(0);
});

gpuTest('a volume absorbs by the distance travelled in it', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    const tinted = { ...GLASS, ior: 1, attenuationColor: [0.5, 0.5, 0.5], attenuationDistance: 1 };
    builder.add(box([10, 10, 2]), builder.material(tinted));
  });
  const { render } = await openScene(resources, scene, { environment: WHITE_SKY });
  expect(relativeError((await render(FLAT, { counts: 64, bounces: 4 })).radiance, 0.25)).toBeLessThan(0.01);
});

gpuTest('a sample that overflows comes out finite', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    builder.add(plane(1), builder.matte([1, 1, 1]));
    builder.light({ type: 'point', intensity: 1e38 }, { translation: [0, 1e-3, 0] });
  });
  const { radiance } = await (await openScene(resources, scene)).render(lookDownAt(), { counts: 2 });
  expect(radiance.every(Number.isFinite)).toBe(true);
});

gpuTest('a transparent background is premultiplied, and glass before it stays visible', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    builder.add(quad(0.5, 4), builder.emitter([2, 2, 2]), { translation: [-0.875, 0, 0] });
    builder.add(quad(0.5, 4), builder.material({ transmission: 1, roughness: 0, baseColor: [1, 0.5, 0.5] }), {
      translation: [0.75, 0, 0],
    });
  });
  const { render } = await openScene(resources, scene, { environment: WHITE_SKY });
  const { radiance } = await render(FLAT, { counts: 1024, bounces: 2, background: 'transparent' });
  const pixel = (x) => [...radiance.subarray(4 * x, 4 * x + 4)];
  expect([pixel(0), pixel(1), pixel(3)]).toEqual([
    [2, 2, 2, 1],
    [1, 1, 1, 0.5],
    [0, 0, 0, 0],
  ]);
  const [red, green, , alpha] = pixel(7);
  expect(alpha).toBeCloseTo(1 - 0.48, 2);
  expect(red).toBeCloseTo(0.04 + 0.48, 2);
  expect(green).toBeCloseTo(0.04, 2);
});

gpuTest('the ground darkens either background by the share of light that is blocked', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    const black = builder.matte([0, 0, 0]);
    builder.add(plane(2), black, { translation: [0, 1, 0] });
    builder.add(plane(0.01), black, { translation: [5, 0, 0] });
  });
  const { render, tracer } = await openScene(resources, scene);
  const blocked = (4 * Math.SQRT1_2 * Math.atan(Math.SQRT1_2)) / Math.PI;
  for (const radiance of [[1, 1, 1], { width: 4, height: 2, data: new Float32Array(32).fill(1) }]) {
    tracer.setEnvironment({ radiance });
    const over = await render(lookDownAt(), { counts: 128, ground: true });
    expect(relativeError(over.radiance, 1 - blocked)).toBeLessThan(0.01);
    const cutOut = await render(lookDownAt(), { counts: 128, ground: true, background: 'transparent' });
    expect(relativeError(cutOut.radiance, blocked, 3)).toBeLessThan(0.01);
    expect(mean(channelOf(cutOut.radiance))).toBe(0);
  }
  expect(mean(channelOf((await render(lookDownAt(500), { counts: 1, ground: true })).radiance))).toBe(1);
  expect(mean(channelOf((await render(lookDownAt(), { counts: 1 })).radiance))).toBe(1);
});

gpuTest('a long shadow fades out before the guides stop describing the ground', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    builder.add(box([0.6, 0.8, 1e-3], [0, 0.4, 0]), builder.matte([0, 0, 0]));
    builder.sun([0, 0.1, -1], 1, [1, 1, 1]);
  });
  const { render } = await openScene(resources, scene);
  const options = { counts: 1, ground: true, background: 'transparent' };
  for (const [z, alpha, id] of [
    [0.9, 1, 2 ** 32],
    [1.5, 0.5, 2 ** 32],
    [2.1, 0, 0],
  ]) {
    const { radiance, objectId } = await render(lookDownAt(0, z), options);
    expect([radiance[3], objectId[0]]).toEqual([expect.closeTo(alpha, 2), id]);
  }
});

/** The inside of a cube of single-sided matte walls. */
function addRoom(builder, side) {
  const room = box([side, side, side]);
  const inwards = { ...room, indices: room.indices.toReversed(), normals: undefined };
  builder.add(inwards, builder.matte([0.5, 0.5, 0.5]));
}

gpuTest('a culled face does not darken what it closely covers', async ({ resources }) => {
  const label = sceneWith((builder) => {
    builder.add(quad(10), builder.matte([0.5, 0.5, 0.5]));
    builder.add(quad(10), builder.matte([0, 0, 0]), { translation: [0, 0, 0.1], rotation: [0, 1, 0, 0] });
  });
  const outlined = sceneWith((builder) => {
    builder.add(box([3, 3, 3]), builder.matte([0.5, 0.5, 0.5]));
    addRoom(builder, 3.05);
  });
  for (const scene of [label, outlined]) {
    const { render } = await openScene(resources, scene, { environment: WHITE_SKY });
    expect(relativeError((await render(FRONT, { counts: 64, bounces: 3 })).radiance, 0.5)).toBeLessThan(0.02);
  }
});

gpuTest('no light leaks through single-sided walls, seen from inside or through one of them', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    addRoom(builder, 2);
    builder.add(box([0.5, 0.5, 0.5], [0, -0.75, 0.4]), builder.matte([1, 1, 1]));
    builder.add(plane(1000), builder.matte([0, 0, 0]), { translation: [0, -1.01, 0] });
  });
  const { render } = await openScene(resources, scene, { environment: WHITE_SKY, size: { width: 16, height: 16 } });
  const atFloorsEdge = lookAt([0, 1, 3], [0, -0.99, 1], { type: 'orthographic', halfHeight: 0.6 });
  for (const camera of [INSIDE, atFloorsEdge]) {
    expect(Math.max(...channelOf((await render(camera, { counts: 16, bounces: 4 })).radiance))).toBe(0);
  }
});

gpuTest('a lamp that is hidden from the camera still lights the scene', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    builder.add(quad(1000), builder.matte([0.5, 0.5, 0.5]));
    const lamp = builder.emitter([2, 2, 2], { doubleSided: true, hiddenFromCamera: true });
    builder.add(quad(1000), lamp, { translation: [0, 0, 1] });
  });
  const { radiance, objectId } = await (await openScene(resources, scene)).render(FLAT, { counts: 64 });
  expect(new Set(objectId)).toEqual(new Set([1]));
  expect(relativeError(radiance, 1)).toBeLessThan(0.02);
});

gpuTest('white noise has the same mean, and the variance of independent samples', async ({ resources }) => {
  const scene = sceneWith((builder) =>
    builder.add(quad(10), builder.emitter([1, 1, 1], { alphaMode: 'blend', alpha: 0.5 })),
  );
  const { render } = await openScene(resources, scene, { size: { width: 32, height: 32 } });
  const { radiance } = await render(FLAT, { counts: 16, bounces: 0, whiteNoise: true });
  expect(relativeError(radiance, 0.5)).toBeLessThan(0.03);
  expect(relativeNoise(channelOf(radiance))).toBeCloseTo(0.25, 1);
});

gpuTest('longer paths are traced in more and smaller batches, to the same image', async ({ resources }) => {
  const scene = sceneWith((builder) => builder.add(quad(1), builder.matte([0.5, 0.5, 0.5])));
  const { render, tracer } = await openScene(resources, scene, { environment: WHITE_SKY });
  const bindings = vi.spyOn(tracer.kernels.paths, 'bindGroups');
  const short = await render(FLAT, { counts: 512, bounces: 16 });
  expect(bindings).toHaveBeenCalledTimes(1);
  expect((await render(FLAT, { counts: 512, bounces: 64, frame: { number: 0 } })).radiance).toEqual(short.radiance);
  expect(bindings).toHaveBeenCalledTimes(1 + 4);
});

gpuTest('an edit of several things is made whole, or not at all', async ({ resources }) => {
  const scene = sceneWith((builder) => {
    builder.add(quad(10), builder.matte([0, 0, 0]));
    builder.emitter([3, 3, 3]);
  });
  const { tracer, render } = await openScene(resources, scene);
  const glowing = (level) => ({ ...scene.materials[1], emissive: [level, level, level] });
  tracer.edit({ materials: new Map([[1, glowing(2)]]), materialOfObject: [1] });
  const partlyBad = new Map([
    [1, glowing(5)],
    [0, glowing(Number.NaN)],
  ]);
  expect(() => tracer.edit({ materials: partlyBad })).toThrow(/NaN/);
  expect(() => tracer.edit({ materialOfObject: [9] })).toThrow(/material of object 0 is 9/);
  expect((await render(FLAT, { counts: 1 })).radiance[0]).toBe(2);
});

gpuTest('an edit that brings a new feature shows at once, or is refused if not editable', async ({ resources }) => {
  const plain = sceneWith((builder) => {
    builder.add(quad(10), builder.matte([0, 0, 0]));
    builder.emitter([3, 3, 3]);
  });
  const scene = { ...plain, variants: [{ name: 'glowing', materials: [1] }] };
  const unlit = { ...scene.materials[0], unlit: true, baseColor: [0.5, 0.5, 0.5] };
  const fixed = await openScene(resources, scene);
  expect(() => fixed.tracer.updateMaterial(0, unlit)).toThrow(/HAS_UNLIT.*editable/);

  const { tracer, render } = await openScene(resources, scene, { editable: true });
  tracer.updateMaterial(0, unlit);
  expect((await render(FLAT, { counts: 1 })).radiance[0]).toBe(0.5);
  tracer.setVariant('glowing');
  expect((await render(FLAT, { counts: 1 })).radiance[0]).toBe(3);
  expect(() => tracer.setVariant('matt')).toThrow(/no variant "matt"/);
});
