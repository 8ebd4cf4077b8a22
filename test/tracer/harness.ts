import { readImage } from '../../src/gpu/readback.ts';
import { SceneBuilder } from '../../src/scene/builtin/scene-builder.ts';
import { lookAt } from '../../src/scene/camera.ts';
import { Tracer } from '../../src/tracer/tracer.ts';
import { TracerView } from '../../src/tracer/tracer-view.ts';
import { stageHarness, textureOf } from '../support/gpu.ts';

export const BLACK_SKY = { radiance: [0, 0, 0] };
export const WHITE_SKY = { radiance: [1, 1, 1] };
export const PERSPECTIVE = { type: 'perspective', yFovRadians: 0.6 };
/** Rotations that turn a quad, which faces +z, towards +y and -y. */
export const FACE_UP = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];
export const FACE_DOWN = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];

/** Sees only a speck of the plane y = 0, about (x, 0, z), from just above it. */
export function lookDownAt(x = 0, z = 0) {
  return lookAt([x, 0.01, z], [x, 0, z], { type: 'orthographic', halfHeight: 1e-4 });
}

/** Each set of features is a slow compile on a software driver, so spare parts give all scenes the same set. */
export function sceneWith(add) {
  const builder = new SceneBuilder();
  add(builder);
  const white = builder.texture({ width: 1, height: 1, data: Uint8Array.of(255, 255, 255, 255) });
  const textures = { emissive: white };
  builder.material({ alphaMode: 'blend', transmission: 1, isVolume: true, emissive: [1, 1, 1], textures });
  builder.material({ transmission: 1, roughness: 0 });
  builder.light({ type: 'directional', intensity: 0 }, {});
  return builder.build('test');
}

/** A tracer with one view. `render` gives a frame's images as numbers; `counts` is a number or `(x, y) => n`. */
export async function openScene(resources, scene, options = {}) {
  const { size = { width: 8, height: 8 }, environment = BLACK_SKY, editable = false } = options;
  const tracer = await Tracer.create(resources, scene, { environment, editable });
  const harness = stageHarness(resources, size);
  const view = await TracerView.create(harness.context, tracer);

  const requestOf = (counts, frameSize = size) => {
    const countAt = typeof counts === 'number' ? () => counts : counts;
    const all = pixelsOf(frameSize).map(([x, y]) => countAt(x, y));
    const total = all.reduce((sum, count) => sum + count, 0);
    return { counts: textureOf(resources, size, 'r32uint', countAt), total, maxCount: Math.max(...all) };
  };
  const viewOf = (camera, more) => {
    const aspect = size.width / size.height;
    return { camera, aspect, pixelSampling: 'area', background: 'environment', ground: false, ...more };
  };
  const render = async (camera, { counts = 0, bounces = 1, stream, whiteNoise, frame = {}, request, ...more } = {}) => {
    const textures = harness.runFrame(
      (begun) => ({
        ...view.renderGuides(begun, viewOf(camera, more)),
        ...view.trace(begun, { ...requestOf(counts, frame.size), ...request }, { bounces, stream, whiteNoise }),
      }),
      frame,
    );
    const images = {};
    for (const [name, texture] of Object.entries(textures)) {
      images[name] = (await readImage(resources.device, texture, frame.size)).data;
    }
    return images;
  };
  return { ...harness, tracer, view, render, requestOf, viewOf };
}

export function pixelsOf({ width, height }) {
  return Array.from({ length: width * height }, (_, i) => [i % width, Math.floor(i / width)]);
}

export function channelOf(rgba, channel = 0) {
  return [...rgba].filter((_, i) => i % 4 === channel);
}

export function mean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The standard deviation over the mean. */
export function relativeNoise(values) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value / centre - 1) ** 2)));
}

export function relativeError(rgba, expected, channel = 0) {
  return Math.abs(mean(channelOf(rgba, channel)) / expected - 1);
}
