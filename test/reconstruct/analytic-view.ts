import { AutoExposure } from '../../src/frame/exposure.ts';
import { readImage } from '../../src/gpu/readback.ts';
import { submit } from '../../src/gpu/recorder.ts';
import { Scorer } from '../../src/metrics/scorer.ts';
import { Svgf } from '../../src/reconstruct/svgf/svgf.ts';
import { DEFAULT_JITTER, haltonJitter, UPSCALE_JITTER } from '../../src/reconstruct/taa/jitter.ts';
import { Taa } from '../../src/reconstruct/taa/taa.ts';
import { Upscaler } from '../../src/reconstruct/upscale/upscaler.ts';
import { stageHarness, textureOf } from '../support/gpu.ts';

// A scene is a function from a point in output pixels to any of these fields. A colour may be one number.
const SURFACE = { color: 0.5, alpha: 1, albedo: 1, reactive: 0, depth: 5, normal: [0, 0, 1], motionPx: [0, 0], id: 1 };

const rgb = (color) => (typeof color === 'number' ? [color, color, color] : color);
const encodeDepth = (depth) => (depth < 0 ? -1 : Math.log2(1 + depth));

async function upscaled(context, options, filter) {
  const upscaler = await Upscaler.create(context, options);
  const reconstruct = (frame, input) =>
    upscaler.upscale(frame, input, filter?.reconstruct(frame, input) ?? input.samples.radiance);
  return { reconstruct, upscaler, debugImages: upscaler.debugImages };
}

export const METHODS = {
  taa: (context, options) => Taa.create(context, options),
  svgf: (context, options) => Svgf.create(context, options),
  'upscaled taa': (context, options) => upscaled(context, options),
  'upscaled svgf': async (context, options) =>
    upscaled(context, options, await Svgf.create(context, { antialias: false })),
};

/** The guides and samples that a point sampler would give for `scene`. */
export function rasterise(resources, scene, outputSize, { size, jitterPx: [jx, jy] }) {
  const points = Array.from({ length: size.width * size.height }, (_, i) => {
    const x = (((i % size.width) + 0.5 + jx) * outputSize.width) / size.width;
    const y = ((Math.floor(i / size.width) + 0.5 + jy) * outputSize.height) / size.height;
    return { ...SURFACE, ...scene(x, y) };
  });
  const image = (format, texel) => textureOf(resources, size, format, (x, y) => texel(points[y * size.width + x]));
  return {
    samples: {
      radiance: image('rgba32float', (p) => [...rgb(p.color), p.alpha]),
      counts: image('r32uint', (p) => p.count ?? 4),
    },
    guides: {
      albedo: image('rgba32float', (p) => [...rgb(p.albedo), p.reactive]),
      normal: image('rgba16float', (p) => [...p.normal, 0]),
      objectId: image('r32uint', (p) => p.id),
      motion: image('rgba32float', (p) => [
        p.motionPx[0] / outputSize.width,
        p.motionPx[1] / outputSize.height,
        encodeDepth(p.previousDepth ?? p.depth),
        encodeDepth(p.depth),
      ]),
    },
  };
}

/** Runs one of `METHODS` on analytic scenes, as the renderer would on traced ones. */
export async function analyticView(resources, name, capacity, options = {}) {
  const { device } = resources;
  const { context, frames } = stageHarness(resources, capacity);
  const exposure = await AutoExposure.create(context);
  const method = await METHODS[name](context, options);
  const { upscaler } = method;
  const jitter = (number) => haltonJitter(number, upscaler ? UPSCALE_JITTER : DEFAULT_JITTER);

  /** Renders `count` frames, and gives the last. */
  async function render(scene, { count = 1, scale = upscaler ? 0.5 : 1, isStill = false, abort, ...request } = {}) {
    const size = { width: Math.ceil(capacity.width * scale), height: Math.ceil(capacity.height * scale) };
    const inputs = resources.child();
    let output = null;
    for (let i = 0; i < count; i++) {
      output = submit(device, (recorder) => {
        const frame = frames.begin(recorder, { size, jitter, ...request });
        const input = rasterise(inputs, scene, capacity, frame);
        return method.reconstruct(frame, { ...input, ...exposure.record(frame, input.samples), isStill });
      });
      if (!abort) context.history.commit();
    }
    const image = await readImage(device, output, upscaler ? capacity : size);
    inputs.dispose();
    return image;
  }
  return { render, method, readDebug: (image) => readImage(device, method.debugImages[image]) };
}

export function imageOf({ width, height }, color) {
  const pixels = Array.from({ length: width * height }, (_, i) => [...rgb(color(i % width, Math.floor(i / width))), 1]);
  return { width, height, data: Float32Array.from(pixels.flat()) };
}

const GRID = Array.from({ length: 256 }, (_, i) => [(i + 0.5) / 256, ((i * 0.618034) % 1) + 0.001]);

/** The mean of a grey scene over `offsets` in each pixel: by default, near enough the box-filtered truth. */
export function supersampled(scene, size, offsets = GRID) {
  return imageOf(size, (x, y) => mean(offsets.map(([dx, dy]) => scene(x + dx, y + dy).color)));
}

export const pixelOf = ({ width, data }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
export const reds = ({ data }) => [...data.filter((_, i) => i % 4 === 0)];
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const largestError = (values, expected) => Math.max(...values.map((value) => Math.abs(value - expected)));

export function bilinearUpscale(image, size) {
  const at = (x, y) =>
    pixelOf(image, Math.min(Math.max(x, 0), image.width - 1), Math.min(Math.max(y, 0), image.height - 1));
  return imageOf(size, (x, y) => {
    const [u, v] = [((x + 0.5) * image.width) / size.width - 0.5, ((y + 0.5) * image.height) / size.height - 0.5];
    const [i, j] = [Math.floor(u), Math.floor(v)];
    const row = (k, c) => at(i, k)[c] * (i + 1 - u) + at(i + 1, k)[c] * (u - i);
    return [0, 1, 2].map((c) => row(j, c) * (j + 1 - v) + row(j + 1, c) * (v - j));
  });
}

export function psnr(image, reference) {
  return new Scorer({ flip: false }).add(image, reference).psnr;
}

/** Skewed noise with a mean of 1, as paths give. */
export const pathNoise = (random) => -Math.log(1 - random());
