import { afterEach, beforeAll, expect, test } from 'vitest';
import { watchResources } from '../../scripts/watch-resources.mjs';
import { Resources } from '../../src/gpu/resources.ts';
import { BUILTIN_SCENES, Denoiser, defaultViewpoint, loadModel, orbit, poseScene, Renderer } from '../../src/index.ts';
import { createNodeDevice } from '../../src/node/device.ts';
import { submitted } from '../examples/own-tracer.ts';
import { seededRandom, textureOf } from '../support/gpu.ts';
import { inflateTextures } from '../support/scarce-memory.mjs';
import { denoiseFrame } from './host.ts';

const SIZES = [
  { width: 9, height: 7 },
  { width: 1, height: 1 },
  { width: 18, height: 3 },
];
const [model, scene] = await Promise.all([loadModel(), BUILTIN_SCENES['moving-occluder']()]);
const viewpoint = defaultViewpoint(scene, poseScene(scene), 1);
let live = null;
let device = null;
/** The label of the textures that the GPU has no room for. */
let tooLarge = null;

beforeAll(async () => {
  device = await createNodeDevice();
  inflateTextures(Object.getPrototypeOf(device), (label) => label === tooLarge);
  live = watchResources(device);
  device.pushErrorScope('validation');
});

afterEach(async () => {
  const error = await device.popErrorScope().catch(() => null);
  device.pushErrorScope('validation');
  expect(error?.message).toBeUndefined();
  expect([...live].map(({ label }) => label)).toEqual([]);
});

const createRenderer = (options) =>
  Renderer.create({ device, scene, size: SIZES[0], bounces: 2, editable: false, ...options });
const turn = () => new Promise((resolve) => setImmediate(resolve));
const pickFrom = (random) => (choices) => choices[Math.floor(random() * choices.length)];

test.each([1, 2, 3])('after any calls at all a renderer is as good as new, seed %i', async (seed) => {
  const random = seededRandom(seed);
  const pick = pickFrom(random);
  const renderer = await createRenderer();
  const pending = [];
  const request = () => ({ camera: orbit(viewpoint, pick([0, 0, 0.05])).camera, cut: random() < 0.1 });
  const later = (changes) => pending.push(renderer.configure(changes));
  const wrongTarget = { width: 99, height: 99 };
  const calls = [
    () => renderer.render(request()),
    () => renderer.render(request()),
    () => renderer.renderAsync(request()),
    () => expect(() => renderer.render({ ...request(), target: wrongTarget })).toThrow('99x99'),
    () => renderer.invalidate(),
    () => later({ size: pick(SIZES) }),
    () => later({ model: { ...model }, sampling: pick(['adaptive', 'uniform']) }),
    () => later({ method: pick(['neural', 'neural', 'accumulate']), spp: pick([0.25, 4]) }),
    () => expect(renderer.configure({ spp: -1 })).rejects.toThrow('spp is -1'),
    () => pending.push(renderer.createView().then((view) => view.render() && view.dispose())),
    () => Promise.all(pending),
    turn,
  ];
  for (let i = 0; i < 40; i++) await pick(calls)();
  await Promise.all(pending);

  const fresh = await renderer.createView();
  renderer.invalidate();
  for (const camera of [viewpoint.camera, orbit(viewpoint, 0.05).camera])
    for (const each of [renderer, fresh]) each.render({ camera });
  const image = await renderer.readImage();
  expect(image).toEqual(await fresh.readImage());
  expect(image.data.every(Number.isFinite)).toBe(true);

  const unfinished = [renderer.configure({ size: { width: 5, height: 5 } }), renderer.createView()];
  if (seed > 1) await null;
  renderer.dispose();
  await Promise.all(unfinished.map((call) => expect(call).rejects.toThrow('disposed')));
  expect(() => fresh.render()).toThrow('disposed');
});

test.each([1, 2])("only committed frames shape a denoiser's image, seed %i", async (seed) => {
  const random = seededRandom(seed);
  const pick = pickFrom(random);
  const [denoiser, twin] = await Promise.all(
    [0, 1].map(() => Denoiser.create({ device, size: SIZES[0], normalSpace: 'view' })),
  );
  const resources = new Resources(device);
  const inputs = () => {
    const image = (texel) => textureOf(resources, denoiser.settings.size, 'rgba32float', texel);
    const [albedo, normal, radiance] = [0, 1, 2].map(() => image(() => [random(), random(), random(), 1]));
    const motion = image(() => [0.1 * random(), 0, 0, 0]);
    return { guides: { albedo, normal, motion, cut: random() < 0.1, isStill: random() < 0.3 }, samples: { radiance } };
  };
  const both = (call) => Promise.all([denoiser, twin].map(call));
  const frame = async () => {
    const given = inputs();
    const [image, expected] = await both((each) => denoiseFrame(device, each, given));
    expect(image).toEqual(expected);
  };
  const calls = [
    frame,
    frame,
    () => denoiseFrame(device, denoiser, inputs(), { commit: false }),
    () => submitted(device, (encoder) => denoiser.begin(encoder, inputs().guides)) && denoiser.commit(),
    () => denoiser.begin(device.createCommandEncoder(), inputs().guides),
    () => both((each) => each.reset()),
    () => ((size) => both((each) => each.resize(size)))(pick(SIZES)),
  ];
  for (let i = 0; i < 24; i++) await pick(calls)();
  await frame();
  await both((each) => each.dispose());
  resources.dispose();
});

test('an abort at any moment rejects with its reason, and leaves nothing behind', async () => {
  for (const create of [createRenderer, (options) => Denoiser.create({ device, size: SIZES[0], ...options })]) {
    for (const wait of [undefined, () => null, turn]) {
      const controller = new AbortController();
      if (!wait) controller.abort('enough');
      const creating = create({ signal: controller.signal });
      await wait?.();
      controller.abort('enough');
      await expect(creating).rejects.toBe('enough');
    }
  }
  const controller = new AbortController();
  const onProgress = ({ step }) => step === 'Compiling shaders' && controller.abort('late');
  await expect(createRenderer({ signal: controller.signal, onProgress })).rejects.toBe('late');
});

test('200 cycles of create and dispose leave no GPU resource', async () => {
  for (let i = 0; i < 200; i++) {
    const options = { device, model, size: SIZES[1] };
    const made = await (i % 20 ? Denoiser.create(options) : createRenderer(options));
    made.render?.();
    expect(live.size).toBeGreaterThan(10);
    made.dispose();
    expect(live.size).toBe(0);
  }
});

test('what does not fit in memory is named, leaks nothing, and leaves the old settings working', async () => {
  const createDenoiser = () => Denoiser.create({ device, size: SIZES[0] });
  const [renderer, denoiser] = await Promise.all([createRenderer(), createDenoiser()]);
  renderer.render();
  const [image, held] = [await renderer.readImage(), live.size];
  const size = SIZES[2];
  tooLarge = 'history';
  // What was built on the failed texture is invalid too.
  device.pushErrorScope('validation');
  for (const call of [
    createRenderer,
    createDenoiser,
    () => renderer.createView(),
    () => renderer.configure({ size }),
    () => denoiser.configure({ size }),
  ]) {
    await expect(call()).rejects.toMatchObject({
      code: 'out-of-memory',
      message: expect.stringContaining('for the history ('),
    });
    expect(live.size).toBe(held);
  }
  await device.popErrorScope();
  tooLarge = null;
  expect([renderer.settings.size, denoiser.settings.size]).toEqual([SIZES[0], SIZES[0]]);
  renderer.render({ cut: true });
  expect(await renderer.readImage()).toEqual(image);
  renderer.dispose();
  denoiser.dispose();
});

test('a lost device is told of once, to what is not disposed, and every later call says the same', async () => {
  const [renderer, denoiser, disposed] = await Promise.all([
    createRenderer(),
    ...[0, 1].map(() => Denoiser.create({ device, size: SIZES[0] })),
  ]);
  renderer.render();
  disposed.dispose();
  device.destroy();
  const error = await renderer.lost;
  expect(error).toMatchObject({ code: 'device-lost', message: expect.stringContaining('a new device') });
  expect(await denoiser.lost).toBe(error);
  expect(await Promise.race([disposed.lost, turn()])).toBeUndefined();
  expect(() => renderer.render()).toThrow(error);
  expect(() => denoiser.begin(device.createCommandEncoder(), {})).toThrow(error);
  for (const call of [() => renderer.readImage(), () => denoiser.resize(SIZES[1]), createRenderer])
    await expect(call()).rejects.toBe(error);
  renderer.dispose();
  denoiser.dispose();
});
