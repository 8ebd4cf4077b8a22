import { expect, test } from 'vitest';
import { FrameSequence } from '../../src/frame/frame.ts';
import { History } from '../../src/frame/history.ts';
import { compileKernel } from '../../src/gpu/kernel.ts';
import { readBuffer } from '../../src/gpu/readback.ts';
import { submit } from '../../src/gpu/recorder.ts';
import { Resources } from '../../src/gpu/resources.ts';
import { linkShader } from '../../src/gpu/shader.ts';
import { createNodeDevice } from '../../src/node/device.ts';
import './nap.mjs';

const devices = new Map();

/** One device for a test file. `minimal` has no optional feature and default limits. No adapter is a failure. */
export function testDevice({ minimal = false } = {}) {
  return devices.getOrInsertComputed(minimal, () => createNodeDevice({ minimal }));
}

/** A test that gets a device and a resource scope, and fails on any WebGPU validation error. */
export function gpuTest(title, body, deviceOptions = {}) {
  test(title, async () => {
    const device = await testDevice(deviceOptions);
    const resources = new Resources(device);
    device.pushErrorScope('validation');
    try {
      await body({ device, resources });
    } finally {
      const error = await device.popErrorScope();
      resources.dispose();
      expect(error?.message).toBeUndefined();
    }
  });
}

/** A texture filled from `texel(x, y)`, which gives a number or a list of channels. */
export function textureOf(resources, size, format, texel) {
  const values = [];
  for (let y = 0; y < size.height; y++) for (let x = 0; x < size.width; x++) values.push(texel(x, y));
  const Type = format.endsWith('16float') ? Float16Array : format.endsWith('uint') ? Uint32Array : Float32Array;
  const { buffer } = Type.from(values.flat());
  const texture = resources.texture('test image', size, format);
  const layout = { bytesPerRow: buffer.byteLength / size.height };
  resources.device.queue.writeTexture({ texture }, buffer, layout, [size.width, size.height]);
  return texture;
}

/** A stage context, and `runFrame(record, request)`, which begins, submits and commits one frame. */
export function stageHarness(resources, capacity) {
  const context = { resources, history: new History(), capacity };
  const frames = new FrameSequence(context);
  const runFrame = (record, request = {}) => {
    const result = submit(resources.device, (recorder) =>
      record(frames.begin(recorder, { size: capacity, ...request })),
    );
    context.history.commit();
    return result;
  };
  return { context, frames, runFrame };
}

/** Runs shipped WGSL: `body` is that of `fn(i: u32) -> vec4f`, for each i below `count`. Gives 4 floats each. */
export async function evaluateWgsl(resources, shaders, body, { count = 1, bindings = {}, ...options } = {}) {
  const { device } = resources;
  const main = `
    @group(0) @binding(99) var<storage, read_write> testResults: array<vec4f>;
    fn testBody(i: u32) -> vec4f { ${body} }
    @compute @workgroup_size(64) fn testMain(@builtin(global_invocation_id) id: vec3u) {
      if (id.x < arrayLength(&testResults)) { testResults[id.x] = testBody(id.x); }
    }`;
  const kernel = await compileKernel(device, linkShader('test', ...shaders, main), options);
  const testResults = resources.buffer('test results', 16 * count);
  submit(device, (recorder) => recorder.dispatch(kernel, { ...bindings, testResults }, Math.ceil(count / 64)));
  return new Float32Array(await readBuffer(device, testResults));
}

/** A repeatable stream of numbers in [0, 1). */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}
