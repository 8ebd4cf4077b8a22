import { onTestFinished } from 'vitest';
import { readImage } from '../../src/gpu/readback.ts';
import { Denoiser } from '../../src/index.ts';
import { submitted, Tracer } from '../examples/own-tracer.ts';
import { textureOf } from '../support/gpu.ts';

export const SIZE = { width: 64, height: 40 };

const FORMATS = { 1: 'r32float', 2: 'rg32float', 4: 'rgba32float' };

let recording = null;

/** Two frames of the example tracer at 4 spp, under a quick camera: its images on the CPU, and its camera. */
export function hostFrames({ device, resources }) {
  recording ??= (async () => {
    const tracer = new Tracer(device, SIZE);
    const counts = textureOf(resources, SIZE, 'r32uint', () => 4);
    const frames = [];
    for (let k = 1; k <= 2; k++) {
      const { camera, ...textures } = submitted(device, (encoder) => ({
        ...tracer.renderGuides(encoder, 0.4 * k, 0.4 * (k - 1)),
        radiance: tracer.trace(encoder, counts),
      }));
      const images = Object.entries(textures).map(async ([name, each]) => [name, await readImage(device, each)]);
      frames.push({ camera, images: Object.fromEntries(await Promise.all(images)) });
    }
    return frames;
  })();
  return recording;
}

/**
 * A frame's textures. `edits[name](texel, { x, y, camera, at })` rewrites an image, where `at(name)` gives another's
 * texel; `edits[name] = null` leaves it out.
 */
export function upload({ resources }, { camera, images }, edits = {}, formats = {}) {
  const texelOf = (name, x, y) => {
    const channels = images[name].data.length / (SIZE.width * SIZE.height);
    const start = channels * (y * SIZE.width + x);
    return [...images[name].data.subarray(start, start + channels)];
  };
  const textures = Object.keys(images)
    .filter((name) => edits[name] !== null)
    .map((name) => {
      const edit = edits[name] ?? ((texel) => texel);
      const texel = (x, y) => edit(texelOf(name, x, y), { x, y, camera, at: (other) => texelOf(other, x, y) });
      return [name, textureOf(resources, SIZE, formats[name] ?? FORMATS[texel(0, 0).length], texel)];
    });
  const { radiance, ...guides } = Object.fromEntries(textures);
  const counts = edits.counts && textureOf(resources, SIZE, 'r32uint', edits.counts);
  return {
    guides: { ...guides, camera: edits.camera ? edits.camera(camera) : camera },
    samples: { radiance, counts },
  };
}

export async function openDenoiser({ device }, options = {}) {
  const denoiser = await Denoiser.create({
    device,
    size: SIZE,
    sampling: 'uniform',
    depthKind: 'distance',
    ...options,
  });
  onTestFinished(() => denoiser.dispose());
  return denoiser;
}

export function denoiseFrame(device, denoiser, { guides, samples }, { commit = true } = {}) {
  const image = submitted(device, (encoder) => denoiser.begin(encoder, guides) && denoiser.denoise(encoder, samples));
  if (commit) denoiser.commit();
  return readImage(device, image);
}

/** Denoises the host's frames after the edits, and gives the last image and what validation found. */
export async function denoiseAll(gpu, { options, edits, formats } = {}) {
  const denoiser = await openDenoiser(gpu, { validate: true, onProblem: () => {}, ...options });
  let image = null;
  for (const frame of await hostFrames(gpu))
    image = await denoiseFrame(gpu.device, denoiser, upload(gpu, frame, edits, formats));
  return { image, problems: await denoiser.readProblems() };
}
