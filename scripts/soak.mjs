// A long run with random moves, resizes and swaps, then cycles of create and dispose. Build the package first.
// Exits with 1 on a WebGPU error, a pixel that is not finite, or a leak. See docs/limits.md.
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Command } from 'commander';
import { adapterName } from '../dist/gpu/device.js';
import { bytesPerTexel } from '../dist/gpu/texel.js';
import { BUILTIN_SCENES, Denoiser, defaultViewpoint, loadModel, orbit, poseScene, Renderer } from '../dist/index.js';
import { createNodeDevice } from '../dist/node/device.js';
import { Dice } from '../dist/scene/builtin/dice.js';
import { watchResources } from './watch-resources.mjs';

const CHECKPOINTS = 5;
const SWAPS_A_CHECKPOINT = 8;
const FRAMES_A_READBACK = 10;
const CYCLES_AT_ONCE = 4;
/** The allocator and the driver keep some of what is freed, so host memory is level only to within this. */
const HOST_SLACK_MIB = 64;

const options = new Command('soak')
  .option('--frames <count>', 'frames in the long run', Number, 20_000)
  .option('--cycles <count>', 'cycles of create and dispose', Number, 200)
  .option('--side <pixels>', 'the largest width and height', Number, 160)
  .option('--models <names...>', 'models to swap between', ['fast', 'small', 'large'])
  .option('--scene <name>', 'a built-in scene', 'moving-occluder')
  .option('--tier <tier>', "the networks' arithmetic", 'auto')
  .option('--seed <number>', 'of the random choices', Number, 1)
  .parse()
  .opts();

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const dice = new Dice(options.seed);
const device = await createNodeDevice();
const live = watchResources(device);
const [scene, ...models] = await Promise.all([
  BUILTIN_SCENES[options.scene](),
  ...options.models.map((name) => loadModel(name)),
]);
const viewpoint = defaultViewpoint(scene, poseScene(scene), 1);
const CHOICES = [
  ...models.map((model) => ({ method: 'neural', model })),
  ...['svgf', 'taa', 'accumulate'].map((method) => ({ method })),
];
/** Memory is compared with these settings in force. */
const HOME = { ...CHOICES[0], size: { width: options.side, height: options.side }, renderScale: 1, spp: 4 };

const say = (text) => console.log(`${(performance.now() / 1000).toFixed(1).padStart(6)} s  ${text}`);
const mib = (bytes) => (bytes / 2 ** 20).toFixed(1);
const randomSize = () => ({ width: dice.integer(1, options.side), height: dice.integer(1, options.side) });
const createRenderer = (settings) =>
  Renderer.create({ device, scene, tier: options.tier, editable: false, ...settings });

function fail(problem) {
  say(`FAILED: ${problem}`);
  process.exit(1);
}

/** Runs `work` in error scopes, so that what the GPU reports late is still heard. */
async function checked(work) {
  const filters = ['validation', 'out-of-memory', 'internal'];
  for (const filter of filters) device.pushErrorScope(filter);
  await work();
  for (const error of await Promise.all(filters.map(() => device.popErrorScope()))) if (error) fail(error.message);
}

async function checkPixels(renderer) {
  const { method, model, size } = renderer.settings;
  const { data } = await renderer.readImage();
  if (!data.every(Number.isFinite)) fail(`NaN or infinity: ${method}, ${model?.name}, ${size.width}x${size.height}`);
}

async function measureMemory(when) {
  await device.queue.onSubmittedWorkDone();
  // Dawn's objects are released by finalisers, which run after the collection. A last-resort one also gives back V8's
  // young generation, whose growth would look like a leak.
  for (let pass = 0; pass < 2; pass++) await sleep(20, collectGarbage({ type: 'major', flavor: 'last-resort' }));
  const bytesOf = ({ size, format, width, height, depthOrArrayLayers }) =>
    format ? width * height * depthOrArrayLayers * bytesPerTexel(format) : (size ?? 0);
  const gpuBytes = [...live].reduce((sum, resource) => sum + bytesOf(resource), 0);
  const { rss, heapUsed } = process.memoryUsage();
  say(`${when}: GPU ${mib(gpuBytes)} MiB in ${live.size} resources; host ${mib(rss)} MiB, heap ${mib(heapUsed)} MiB`);
  return { gpuBytes, rss };
}

function checkLevel([early, ...rest]) {
  const late = rest.at(-1);
  if (late.gpuBytes > early.gpuBytes) fail(`GPU memory grew by ${late.gpuBytes - early.gpuBytes} bytes`);
  if (mib(late.rss - early.rss) > HOST_SLACK_MIB) fail(`host memory grew by ${mib(late.rss - early.rss)} MiB`);
}

/** A camera and a clock that run, rest, jump and cut. */
function* randomRequests() {
  let [angle, time] = [0, 0];
  for (;;) {
    const [turn, tick] = [dice.pick([0, 0, 0.002, -0.02, 0.3]), dice.pick([0, 1 / 60])];
    for (let frame = dice.integer(1, 60); frame > 0; frame--) {
      angle = (angle + turn) % 1;
      time = (time + tick) % (scene.animations[0]?.duration ?? 1);
      const moment = scene.animations.length > 0 ? { animation: 0, time } : {};
      yield { camera: orbit(viewpoint, angle).camera, cut: dice.chance(0.005), ...moment };
    }
  }
}

async function longRun() {
  const renderer = await createRenderer(HOME);
  // Compiled shaders are kept, so all are compiled before the first measurement.
  const views = CHOICES.map((choice) => renderer.createView({ ...choice, renderScale: 0.5 }));
  for (const view of await Promise.all(views)) view.dispose();
  say(`${adapterName(device)}; ${renderer.tier}; shaders compiled`);

  const requests = randomRequests();
  const framesASwap = Math.ceil(options.frames / CHECKPOINTS / SWAPS_A_CHECKPOINT);
  let frames = 0;
  const runWith = async (settings) => {
    // Frames go on with the old settings while the new ones are prepared.
    const swapping = renderer.configure(settings);
    let reading;
    for (let frame = 1; frame <= framesASwap; frame++, frames++) {
      renderer.render(requests.next().value);
      if (frame % FRAMES_A_READBACK && frame < framesASwap) continue;
      const previous = reading;
      reading = checkPixels(renderer);
      await previous;
    }
    await Promise.all([swapping, reading]);
  };
  const levels = [];
  for (let checkpoint = 0; checkpoint < CHECKPOINTS; checkpoint++) {
    await checked(async () => {
      for (let swap = 0; swap < SWAPS_A_CHECKPOINT; swap++) {
        const effort = { spp: dice.pick([0.25, 1, 4, 4]), renderScale: dice.pick([1, 1, 0.5, 0.77]) };
        await runWith({ ...dice.pick(CHOICES), size: randomSize(), ...effort });
      }
      await renderer.configure(HOME);
      renderer.render();
    });
    levels.push(await measureMemory(`${frames} frames`));
  }
  renderer.dispose();
  checkLevel(levels);
}

async function cycle(choice) {
  const size = randomSize();
  if (choice.model && dice.chance(0.3)) {
    return (await Denoiser.create({ device, size, model: choice.model, tier: options.tier })).dispose();
  }
  const renderer = await createRenderer({ ...choice, size });
  renderer.render();
  await checkPixels(renderer);
  renderer.dispose();
}

async function cycles() {
  const levels = [];
  for (let done = 0; levels.length < CHECKPOINTS;) {
    const end = Math.ceil((options.cycles * (levels.length + 1)) / CHECKPOINTS);
    const lane = async () => {
      while (done < end) await cycle(CHOICES[done++ % CHOICES.length]);
    };
    await checked(() => Promise.all(Array.from({ length: CYCLES_AT_ONCE }, lane)));
    levels.push(await measureMemory(`${done} cycles`));
  }
  checkLevel(levels);
}

if (options.frames > 0) await checked(longRun);
if (options.cycles > 0) await cycles();
if (live.size > 0) fail(`not destroyed: ${[...live].map(({ label }) => label).join(', ')}`);
say('Passed: no WebGPU error, no NaN, level memory, and no GPU resource left.');
device.destroy();
