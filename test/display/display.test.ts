import { expect } from 'vitest';
import { mat4 } from 'wgpu-matrix';
import toneMapShader from '../../shaders/display/tone-map.wgsl';
import { DEFAULT_DISPLAY_OPTIONS, Display } from '../../src/display/display.ts';
import { RAMP_STOPS } from '../../src/display/ramp.ts';
import { readTexels } from '../../src/gpu/readback.ts';
import { submit } from '../../src/gpu/recorder.ts';
import { evaluateWgsl, gpuTest, textureOf } from '../support/gpu.ts';

const SIZE = { width: 17, height: 9 };
const cameraAt = (x, projection = { type: 'perspective', yFovRadians: Math.PI / 2 }) => ({
  worldFromView: mat4.translation([x, 0, 0]),
  projection,
});
const srgbByte = (x) => 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);

/** Shows one view of a frame in which every float image is `texel`. Gives the pixels as lists of bytes. */
async function show(resources, texel, options = {}, { counts = () => 4, size = SIZE, ...overrides } = {}) {
  const image = textureOf(resources, SIZE, 'rgba32float', typeof texel === 'function' ? texel : () => texel);
  const source = {
    image,
    renderSize: SIZE,
    displayMetering: resources.upload('metering', Float32Array.of(0.25)),
    guides: { albedo: image, normal: image, motion: image },
    samples: { radiance: image, counts: textureOf(resources, SIZE, 'r32uint', counts) },
    meanCount: 4,
    camera: cameraAt(0),
    previousCamera: cameraAt(0),
    aspect: 2,
    debugImages: { rejection: image, variance: image, 'history-weight': image, 'filtered-current': image },
    ...overrides,
  };
  const target = resources.texture('target', size, 'rgba8unorm');
  const display = await Display.create(resources);
  const all = { ...DEFAULT_DISPLAY_OPTIONS, exposure: 0, ...options };
  submit(resources.device, (recorder) => display.record(recorder, target, source, all));
  const bytes = await readTexels(resources.device, target);
  return Array.from({ length: bytes.length / 4 }, (_, i) => [...bytes.subarray(4 * i, 4 * i + 4)]);
}

function expectAll(pixels, expected) {
  const errors = pixels.flatMap((pixel) => expected.map((value, c) => Math.abs(pixel[c] - value)));
  expect(Math.max(...errors), `${pixels[0]} against ${expected}`).toBeLessThan(1);
}

const TONE_CASES = [
  // Below the compression, PBR Neutral only takes off the 4% that a dielectric reflects.
  ['toneMapNeutral', [0.54, 0.24, 0.14], [0.5, 0.2, 0.1]],
  ['toneMapNeutral', [0.04, 0.04, 0.04], [0.01, 0.01, 0.01]],
  ['toneMapNeutral', [1, 1, 1], [0.869091, 0.869091, 0.869091]],
  ['toneMapNeutral', [4, 0, 0], [0.983448, 0.306357, 0.306357]],
  // AgX takes middle grey to 0.5 on a gamma 2.2 display, and ends 10 stops below and 6.5 above.
  ['toneMapAgx', [0.18, 0.18, 0.18], [0.2176, 0.2176, 0.2176]],
  ['toneMapAgx', [16.3, 16.3, 16.3], [1, 1, 1]],
  ['toneMapAgx', [0.000175, 0.000175, 0.000175], [0, 0, 0]],
  ['toneMapAgx', [1, 0.2, 0.05], [0.6527, 0.2557, 0.1111]],
  ['toneMapAces', [0.18, 0.18, 0.18], [0.1056, 0.1056, 0.1056]],
  ['toneMapAces', [1, 0.2, 0.05], [0.6741, 0.1455, 0.0292]],
];

gpuTest('the tone maps give their reference values', async ({ resources }) => {
  const calls = TONE_CASES.map(([name, input]) => `${name}(vec3f(${input}))`);
  const body = `var results = array(${calls}); return vec4f(results[i], 0.0);`;
  const results = await evaluateWgsl(resources, [toneMapShader], body, { count: calls.length });
  for (const [i, [, , expected]] of TONE_CASES.entries()) {
    for (const c of [0, 1, 2]) expect(results[4 * i + c], calls[i]).toBeCloseTo(expected[c], 3);
  }
});

gpuTest('exposure is metered or given in stops, and the result is sRGB', async ({ resources }) => {
  const expected = [srgbByte(0.5), srgbByte(0.2), srgbByte(0.1), 255];
  expectAll(await show(resources, [2.16, 0.96, 0.56, 1], { exposure: 'auto' }), expected);
  expectAll(await show(resources, [0.27, 0.12, 0.07, 1], { exposure: 1 }), expected);
  expectAll(await show(resources, [0.18, 0.18, 0.18, 1], { toneMap: 'agx' }), [srgbByte(0.2176)]);
  expectAll(await show(resources, [0.18, 0.18, 0.18, 1], { toneMap: 'aces' }), [srgbByte(0.1056)]);
  expectAll(await show(resources, [0.18, 3, 0, 1], { toneMap: 'linear' }), [srgbByte(0.18), 255, 0]);
  expectAll(await show(resources, [1, 3, 0, 1], { toneMap: 'reinhard' }), [srgbByte(0.5), srgbByte(0.75), 0]);
  const meteredBy = { displayMetering: resources.upload('metering', Float32Array.of(2)) };
  expectAll(await show(resources, [0.27, 0.12, 0.07, 1], { exposure: 'auto', meteredBy }), expected);
});

gpuTest('dithering keeps black, white, the mean and the same bytes', async ({ resources }) => {
  for (const toneMap of ['neutral', 'agx', 'aces']) {
    expectAll(await show(resources, [0, -5, Number.NaN, 1], { toneMap }), [0, 0, 0, 255]);
    expectAll(await show(resources, [3e38, 3e38, 3e38, 1], { toneMap, exposure: 4 }), [255, 255, 255, 255]);
  }
  const grey = await show(resources, [0.54, 0.54, 0.54, 1]);
  expect(Math.abs(grey.reduce((sum, [r]) => sum + r, 0) / grey.length - srgbByte(0.5))).toBeLessThan(0.15);
  expect(await show(resources, [0.54, 0.54, 0.54, 1])).toEqual(grey);
});

gpuTest('alpha comes out premultiplied or straight', async ({ resources }) => {
  const texel = [0.27, 0.12, 0.07, 0.5];
  const straight = [0.5, 0.2, 0.1].map(srgbByte);
  expectAll(await show(resources, texel, { premultiplied: false }), [...straight, 127.5]);
  expectAll(await show(resources, texel), [...straight.map((byte) => byte / 2), 127.5]);
  expectAll(await show(resources, [0, 0, 0, 0]), [0, 0, 0, 0]);
});

gpuTest('the sample map spans an eighth to eight times the mean, enlarged to the target', async ({ resources }) => {
  const frame = { counts: (x) => [0, 4, 32][x] ?? 1, renderSize: { width: 3, height: 1 } };
  const size = { width: 6, height: 1 };
  const pixels = await show(resources, [1, 1, 1, 1], { view: 'sample-map' }, { ...frame, size });
  expect(pixels).toEqual([0, 0, 4, 4, 8, 8].map((stop) => [...RAMP_STOPS[stop], 255]));
  const raw = await show(resources, [9e3, 9e3, 9e3, 1], { view: 'raw' }, { ...frame, size });
  expect(raw.map(([r]) => r)).toEqual([0, 0, 255, 255, 255, 255]);
});

gpuTest('guide and debug views show their channels on the stated scales', async ({ resources }) => {
  const cases = [
    ['albedo', [0.5, 0.2, 1, 0], [srgbByte(0.5), srgbByte(0.2), 255, 255]],
    ['normal', [-1, 0, 1, 0], [0, 127.5, 255]],
    ['reactive', [0, 0, 0, 0.75], RAMP_STOPS[6]],
    ['depth', [0, 0, 0, 3], RAMP_STOPS[4]],
    ['depth', [0, 0, 0, 64], [0, 0, 0]],
    ['motion', [4 / SIZE.width, 0, 0, 1], [191.25, 127.5, 127.5]],
    ['history-weight', [0.25, 0, 0, 0], RAMP_STOPS[2]],
    ['variance', [1e-3, 0, 0, 0], RAMP_STOPS[4]],
    ['rejection', [1, 0.2, 1, 0], [255, 51, 0]],
    ['filtered-current', [0.54, 0.24, 0.14, 0], [srgbByte(0.5), srgbByte(0.2), srgbByte(0.1), 255]],
  ];
  for (const [view, texel, expected] of cases) expectAll(await show(resources, texel, { view }), expected);
});

gpuTest("motion error is zero for the camera's own motion and grows with what is left", async ({ resources }) => {
  const options = { view: 'motion-error' };
  // At depth 3 both images are 12 units wide, so a step of 1.2 to the right moves surfaces 0.1 to the left.
  for (const projection of [undefined, { type: 'orthographic', halfHeight: 3 }]) {
    const cameras = { camera: cameraAt(1.2, projection), previousCamera: cameraAt(0, projection) };
    expectAll(await show(resources, [-0.1, 0, 2, 2], options, cameras), RAMP_STOPS[0]);
    expectAll(await show(resources, [-0.1, 1 / SIZE.height, 2, 2], options, cameras), RAMP_STOPS[4]);
    expectAll(await show(resources, [0, 0, 64, 64], options, cameras), RAMP_STOPS[0]);
  }
});

gpuTest('a missing image and bad options are refused by name', async ({ resources }) => {
  const texel = [0, 0, 0, 1];
  await expect(show(resources, texel, { view: 'alpha-t' })).rejects.toThrow(/"alpha-t".*rejection/);
  await expect(show(resources, texel, { toneMap: 'filmic' })).rejects.toThrow(/"filmic"/);
  await expect(show(resources, texel, { exposure: Number.NaN })).rejects.toThrow(/exposure is NaN/);
});
