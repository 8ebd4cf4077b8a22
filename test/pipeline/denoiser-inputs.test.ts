import { expect } from 'vitest';
import { mat4, vec3 } from 'wgpu-matrix';
import { Scorer } from '../../src/index.ts';
import { gpuTest } from '../support/gpu.ts';
import { denoiseAll, SIZE } from './host.ts';

const isSky = (at) => at('depth')[0] > 1e20;
const scaled = (x, y) => (motion) => [x * motion[0], y * motion[1]];
const toView = ([x, y, z], { camera }) => [...vec3.transformMat4Upper3x3([x, y, z], camera.viewFromWorld), 0];
const inPixels = scaled(SIZE.width, SIZE.height);
const MIRROR = mat4.scaling([-1, 1, -1]);

function viewDepth([distance], { x, y, camera: { clipFromView } }) {
  const slopes = [(2 * x + 1) / SIZE.width - 1, (2 * y + 1) / SIZE.height - 1];
  return [distance / Math.hypot(slopes[0] / clipFromView[0], slopes[1] / clipFromView[5], 1)];
}

function bufferDepth(texel, pixel) {
  const [depth] = viewDepth(texel, pixel);
  return [Math.min(1, vec3.transformMat4([0, 0, -depth], pixel.camera.clipFromView)[2])];
}

const missAs = (value) => (texel, pixel) => (isSky(pixel.at) ? [value] : texel);

/** The same frames as other hosts would hand them over, and how closely the images must agree, in dB. */
const CONVENTIONS = {
  'f16 textures that have spare channels': {
    formats: { albedo: 'rgba16float', normal: 'rgba16float', depth: 'rgba16float', motion: 'rgba16float' },
    edits: { motion: ([x, y]) => [x, y, 0, 1], depth: ([depth]) => [depth, 7, 7, 1] },
  },
  'motion in pixels, towards the past, y up': {
    options: { motionUnits: 'pixels', motionScale: [-1, 1] },
    edits: { motion: scaled(-SIZE.width, SIZE.height) },
  },
  'view normals': { options: { normalSpace: 'view' }, edits: { normal: toView } },
  'a view space with x left and z forward': {
    edits: {
      camera: ({ viewFromWorld, clipFromView }) => ({
        viewFromWorld: mat4.multiply(MIRROR, viewFromWorld),
        clipFromView: mat4.multiply(clipFromView, MIRROR),
      }),
    },
  },
  'linear view depth': { options: { depthKind: 'view' }, edits: { depth: viewDepth } },
  'a depth buffer': { options: { depthKind: 'buffer' }, edits: { depth: bufferDepth } },
  'misses at depth 0, with a black albedo': {
    edits: { depth: missAs(0), albedo: (texel, { at }) => (isSky(at) ? [0, 0, 0, 0] : texel) },
  },
  'misses at depth -1': { edits: { depth: missAs(-1) } },
  'misses at the far plane': { edits: { depth: missAs(100) } },
  'counts that say what spp does': { edits: { counts: () => 4 } },
  'no camera': {
    options: { normalSpace: 'view', depthKind: 'view' },
    edits: { normal: toView, depth: viewDepth, camera: () => undefined },
    leastDb: 36,
  },
  // The hopping ball then has the wrong motion.
  'no motion, but both matrices': { edits: { motion: null }, leastDb: 36 },
};

let plain = null;
const psnr = (image, reference) => new Scorer({ flip: false }).add(image, reference).psnr;

for (const [name, { leastDb = 55, ...host }] of Object.entries(CONVENTIONS)) {
  gpuTest(`a host with ${name} gets the same image, and no complaint`, async (gpu) => {
    plain ??= await denoiseAll(gpu);
    const { image, problems } = await denoiseAll(gpu, host);
    expect(problems).toEqual([]);
    expect(psnr(image, plain.image)).toBeGreaterThan(leastDb);
  });
}

gpuTest('motion with the wrong sign gives another image, so those agreements mean something', async (gpu) => {
  plain ??= await denoiseAll(gpu);
  expect(psnr((await denoiseAll(gpu, { edits: { motion: scaled(-1, -1) } })).image, plain.image)).toBeLessThan(36);
});

const rgb = (change) => (texel) => texel.map((value, i) => (i < 3 ? change(value) : value));
const once =
  (value) =>
  (texel, { x, y }) =>
    x === 61 && y === 37 ? [value, ...texel.slice(1)] : texel;

const MISTAKES = [
  ['motion', /wrong sign. Set motionScale: \[-1, -1\]\./, { motion: scaled(-1, -1) }],
  ['motion', /y the wrong way. Set motionScale: \[1, -1\]\./, { motion: scaled(1, -1) }],
  ['motion', /twice too long.*y the wrong way. Set motionScale: \[0.5, -0.5\]/, { motion: scaled(2, -2) }],
  ['motion', /in pixels. Set motionScale: \[1, 1\] and motionUnits: 'pixels'/, { motion: inPixels }],
  ['motion', /in UV.*motionUnits: 'uv'/, {}, { motionUnits: 'pixels' }],
  ['normals', /encoded from 0 to 1/, { normal: rgb((value) => 0.5 + value / 2) }],
  ['normals', /far from unit length/, { normal: rgb((value) => 4 * value) }],
  ['normals', /face away/, { normal: rgb((value) => -value) }],
  ['normals', /All normals are 0/, { normal: () => [0, 0, 0, 0] }],
  ['normals', /in view space.*Set normalSpace: 'view'/, { normal: toView }],
  ['normals', /in world space.*Set normalSpace: 'world'/, {}, { normalSpace: 'view' }],
  [
    'normals',
    /Check normalSpace: 'view'/,
    { camera: ({ clipFromView }) => ({ clipFromView }) },
    { normalSpace: 'view' },
  ],
  ['depth', /negative/, { depth: ([depth]) => [-depth] }],
  ['albedo', /reaches 2\.5/, { albedo: rgb((value) => Math.PI * Math.min(value, 0.8)) }],
  ['not-finite', /in 1 pixels of the radiance and 0/, { radiance: once(Number.NaN) }],
  ['not-finite', /and 1 of the guides/, { motion: once(Number.POSITIVE_INFINITY) }],
  ['radiance', /clipped at 1/, { radiance: rgb((value) => Math.min(value, 1) ** (1 / 2.2)) }],
  ['radiance', /256 levels/, { radiance: rgb((value) => Math.round((255 * value) / (1 + value)) / 255) }],
  ['alpha', /alpha is 0/, { radiance: ([r, g, b]) => [r, g, b, 0] }],
  ['counts', /average 64.0, and spp is 4/, { counts: () => 64 }],
  ['counts', /count of 0 that hides it/, { counts: (x) => 8 * (x % 2) }],
  ['counts', /ran in vain/, {}, { sampling: 'adaptive' }],
];

for (const [kind, message, edits, options] of MISTAKES) {
  gpuTest(`validation names this, once, and nothing else: ${message.source}`, async (gpu) => {
    const heard = [];
    const { problems, image } = await denoiseAll(gpu, {
      edits,
      options: { ...options, onProblem: (p) => heard.push(p) },
    });
    expect(problems).toEqual([{ kind, message: expect.stringMatching(message) }]);
    expect(heard).toEqual(problems);
    expect(image.data.every(Number.isFinite)).toBe(true);
  });
}
