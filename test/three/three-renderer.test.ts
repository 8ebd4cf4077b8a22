import * as THREE from 'three';
import { expect, test } from 'vitest';
import { ThreeRenderer } from '../../src/three/index.ts';
import { gpuTest } from '../support/gpu.ts';

const RED = [255, 0, 0, 255];
const GREEN = [0, 255, 0, 255];
const BLUE = [0, 0, 255, 255];

const tile = (color, x) =>
  new THREE.Mesh(new THREE.PlaneGeometry(1, 2), new THREE.MeshBasicMaterial({ color })).translateX(x);

/** Two pixels side by side: a red tile, and the blue background. */
async function start(device, options = {}) {
  const red = tile('red', -0.5);
  const scene = Object.assign(new THREE.Scene().add(red), { background: new THREE.Color('blue') });
  const camera = new THREE.OrthographicCamera(-1, 1, 0.5, -0.5).translateZ(1);
  const warnings = [];
  const settings = { size: { width: 2, height: 1 }, method: 'accumulate', onWarning: (text) => warnings.push(text) };
  const renderer = await ThreeRenderer.create({ device, scene, camera, ...settings, ...options });
  const pixels = async () => [...(await renderer.readDisplayImage()).data];
  const frame = () => renderer.render() && pixels();
  return { red, scene, renderer, warnings, pixels, frame };
}

gpuTest('moves and edits show in the very next frame, and rest is counted', async ({ device }) => {
  const { red, scene, renderer, frame } = await start(device, { alpha: true });
  expect(await frame()).toEqual([...RED, ...BLUE]);
  expect(renderer.render()).toMatchObject({ stillFrames: 1, isUpdating: false });
  red.position.x = 0.5;
  expect(await frame()).toEqual([...BLUE, ...RED]);
  red.material.color.set('lime');
  scene.background = null;
  expect(await frame()).toEqual([0, 0, 0, 0, ...GREEN]);
  renderer.dispose();
  expect(() => renderer.render()).toThrow(/disposed/);
});

gpuTest('every frame is whole while an added object is built in, and the old ones keep moving', async ({ device }) => {
  const { red, scene, renderer, pixels, frame } = await start(device);
  scene.add(tile('lime', -0.5));
  red.position.x = 0.5;
  expect(renderer.render().isUpdating).toBe(true);
  let shown = await pixels();
  do {
    expect(shown).toEqual([...BLUE, ...RED]);
    shown = await frame();
  } while (shown[2] > 0);
  expect(shown).toEqual([...GREEN, ...RED]);
  scene.remove(red);
  expect(await frame()).toEqual([...GREEN, ...BLUE]);
  renderer.dispose();
});

gpuTest(
  'a change that cannot be built is named once, and the old scene runs until it is mended',
  async ({ device }) => {
    const { scene, renderer, warnings, pixels, frame } = await start(device);
    const broken = tile('lime', 0.5);
    broken.material.opacity = Number.NaN;
    scene.add(broken);
    await expect(renderer.renderAsync()).rejects.toThrow(/alpha of material/);
    expect(renderer.render().isUpdating).toBe(false);
    expect(await frame()).toEqual([...RED, ...BLUE]);
    expect(warnings).toEqual([expect.stringMatching(/^Scene: a change cannot be shown.*NaN/)]);
    broken.material.opacity = 1;
    await renderer.renderAsync();
    expect(await pixels()).toEqual([...RED, ...GREEN]);
    renderer.dispose();
  },
);

gpuTest('settings survive a rebuild, and disposing during one frees every buffer', async ({ device }) => {
  const live = new Set();
  const { createBuffer } = device;
  device.createBuffer = (descriptor) => {
    const buffer = createBuffer.call(device, descriptor);
    const { destroy } = buffer;
    live.add(buffer);
    return Object.assign(buffer, { destroy: () => live.delete(buffer) && destroy.call(buffer) });
  };
  const { scene, renderer, warnings, pixels } = await start(device);
  scene.add(tile('lime', 0.5));
  renderer.render();
  await renderer.configure({ size: { width: 4, height: 2 } });
  await renderer.renderAsync();
  expect((await pixels()).slice(0, 16)).toEqual([...RED, ...RED, ...GREEN, ...GREEN]);
  const rebuilding = renderer.rebuild();
  await new Promise(setImmediate);
  renderer.dispose();
  await rebuilding.catch(() => {});
  device.createBuffer = createBuffer;
  expect([live.size, warnings]).toEqual([0, []]);
});

gpuTest('a scene may start empty, and the studio stands in for a prefiltered environment', async ({ device }) => {
  const scene = new THREE.Scene();
  const { renderer, warnings, frame } = await start(device, { scene });
  expect(await frame()).toEqual([0, 0, 0, 255, 0, 0, 0, 255]);
  scene.add(tile('red', -0.5)).environment = scene.background = new THREE.WebGLRenderTarget().texture;
  await renderer.renderAsync();
  const shown = await frame();
  expect(shown.slice(0, 4)).toEqual(RED);
  expect(shown[5]).toBeGreaterThan(100);
  expect(warnings).toEqual([expect.stringMatching(/render target .* built-in studio/)]);
  renderer.dispose();
});

gpuTest("with three's renderer, a render target is the environment and the background", async ({ device }) => {
  const gl = new Proxy({}, { get: (_, name) => (name === 'readPixels' ? (...all) => all[6].set(GREEN) : () => {}) });
  const webGLRenderer = { getContext: () => gl, properties: { get: () => ({ __webglTexture: {} }) } };
  const { scene, renderer, warnings, frame } = await start(device, { webGLRenderer });
  scene.environment = scene.background = new THREE.WebGLCubeRenderTarget(1).texture;
  await renderer.renderAsync();
  expect(await frame()).toEqual([...RED, ...GREEN]);
  scene.backgroundIntensity = 0.216;
  await renderer.renderAsync();
  expect([await frame(), warnings]).toEqual([[...RED, 0, 128, 0, 255], []]);
  renderer.dispose();
});

gpuTest('vertices that change in every frame are named once', async ({ device }) => {
  const { red, renderer, warnings, frame } = await start(device);
  while (warnings.length === 0) {
    red.geometry.attributes.position.needsUpdate = true;
    expect(await frame()).toEqual([...RED, ...BLUE]);
  }
  expect(warnings).toEqual([expect.stringMatching(/keep changing/)]);
  renderer.dispose();
});

test('wrong arguments are named', async () => {
  const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera()];
  await expect(ThreeRenderer.create({ scene: new THREE.Group(), camera })).rejects.toThrow(/scene is a Group/);
  await expect(ThreeRenderer.create({ scene, camera, webGLRenderer: {} })).rejects.toThrow(/no WebGLRenderer/);
  await expect(ThreeRenderer.create({ scene })).rejects.toThrow(/camera is undefined/);
  await expect(ThreeRenderer.create({ scene, camera, background: 'transparent' })).rejects.toThrow(/scene.background/);
});
