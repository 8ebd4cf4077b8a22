import { expect } from 'vitest';
import { Recorder } from '../../src/gpu/recorder.ts';
import { defaultViewpoint, orbit } from '../../src/scene/camera.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { gpuTest } from '../support/gpu.ts';
import { openRenderer, SIZE } from './harness.ts';

const CASES = [
  { method: 'neural' },
  { method: 'svgf' },
  { method: 'taa' },
  { method: 'accumulate' },
  { method: 'neural', renderScale: 0.6 },
  { method: 'taa', renderScale: 0.6 },
];

function shotsOf(scene) {
  const viewpoint = defaultViewpoint(scene, poseScene(scene), SIZE.width / SIZE.height);
  return (k) => ({ camera: orbit(viewpoint, 0.02 * k).camera, animation: 0, time: 0.1 * k });
}

/** Renders until the frame's `stop`th stage begins, and then submits what was recorded: the worst way to fail. */
function renderAndFail(device, renderer, request, stop) {
  const { stage } = Recorder.prototype;
  const seen = new Set();
  Recorder.prototype.stage = function (name) {
    if (seen.add(name).size <= stop) return stage.call(this, name);
    device.queue.submit([this.flush().finish()]);
    throw new Error('stopped');
  };
  try {
    renderer.render(request);
  } finally {
    Recorder.prototype.stage = stage;
  }
}

for (const settings of CASES) {
  const title = `${settings.method} at scale ${settings.renderScale ?? 1}`;

  gpuTest(`${title}: a frame aborted after any stage leaves later frames bit-identical`, async (gpu) => {
    const steady = await openRenderer(gpu, settings);
    const troubled = await steady.createView();
    const target = gpu.resources.texture('target', SIZE, 'rgba8unorm');
    const shot = shotsOf(steady.scene);
    const stageCount = async () => Object.keys((await steady.render({ ...shot(0), target }).times).stagesMs).length;
    const stages = await stageCount();
    expect(stages).toBeGreaterThanOrEqual(5);
    troubled.render(shot(0));
    for (let stop = 1; stop < stages; stop++) {
      // Every other frame repeats the last, so that what counts rest is tested too.
      const next = shot(stop >> 1);
      const stray = { ...shot(30 + stop), cut: stop % 3 === 0, target };
      expect(() => renderAndFail(gpu.device, troubled, stray, stop)).toThrow('stopped');
      troubled.render(next);
      steady.render(next);
      expect((await troubled.readImage()).data).toEqual((await steady.readImage()).data);
    }
  });

  gpuTest(`${title}: the first frame after any kind of cut equals a fresh renderer's`, async (gpu) => {
    const renderer = await openRenderer(gpu, settings);
    const shot = shotsOf(renderer.scene);
    const imageOf = async (request) => {
      renderer.render(request);
      return (await renderer.readImage()).data;
    };
    const fresh = await imageOf(shot(5));
    expect(await imageOf(shot(5))).not.toEqual(fresh);

    renderer.render(shot(1));
    expect(await imageOf({ ...shot(5), cut: true })).toEqual(fresh);

    renderer.render(shot(2));
    renderer.invalidate();
    expect(await imageOf(shot(5))).toEqual(fresh);

    renderer.render({ camera: { ...shot(3).camera, projection: { type: 'perspective', yFovRadians: 0.1 } } });
    expect(await imageOf(shot(5))).toEqual(fresh);

    await renderer.configure({ size: { width: 5, height: 9 } });
    renderer.render(shot(4));
    await renderer.configure({ size: SIZE });
    expect(await imageOf(shot(5))).toEqual(fresh);
  });
}

gpuTest("an animation's own cut drops the history", async (gpu) => {
  const renderer = await openRenderer(gpu, { method: 'accumulate' }, (scene) => ({
    ...scene,
    animations: [{ name: 'shots', duration: 2, channels: [], cuts: [1] }],
  }));
  const { camera } = shotsOf(renderer.scene)(0);
  const rests = [0.8, 0.9, 1, 1.1].map((time) => renderer.render({ camera, animation: 0, time }).stillFrames);
  expect(rests).toEqual([0, 1, 0, 1]);
});
