import { DEFAULT_DISPLAY_OPTIONS, Display, type DisplayOptions } from '../../display/display.ts';
import { readTexels } from '../../gpu/readback.ts';
import { submit } from '../../gpu/recorder.ts';
import { Resources } from '../../gpu/resources.ts';
import type { ByteImage, FloatImage } from '../../image/image.ts';
import { lookAt } from '../../scene/camera.ts';

export interface Tone extends Pick<DisplayOptions, 'toneMap'> {
  /** In stops. */
  readonly exposure: number;
}

/** Gives a function that turns a linear image into the bytes of a PNG, as `render` would. */
export async function createToneMapper(
  device: GPUDevice,
  tone: Tone,
): Promise<(image: FloatImage) => Promise<ByteImage>> {
  const resources = new Resources(device);
  const display = await Display.create(resources);
  const options = { ...DEFAULT_DISPLAY_OPTIONS, ...tone, premultiplied: false };
  // The display also binds what only its other views and automatic exposure read.
  const counts = resources.texture('unused counts', { width: 1, height: 1 }, 'r32uint');
  const displayMetering = resources.buffer('unused metering', 256);
  const camera = lookAt([0, 0, 1], [0, 0, 0], { type: 'perspective', yFovRadians: 1 });
  const unused = { displayMetering, meanCount: 1, camera, previousCamera: camera, aspect: 1 };

  return async ({ data, ...size }) => {
    const scope = resources.child();
    try {
      const image = scope.texture('picture', size, 'rgba32float');
      const target = scope.texture('display image', size, 'rgba8unorm');
      device.queue.writeTexture({ texture: image }, data.buffer, { bytesPerRow: 16 * size.width }, size);
      const guides = { albedo: image, normal: image, motion: image };
      const source = { ...unused, image, renderSize: size, guides, samples: { radiance: image, counts } };
      submit(device, (recorder) => display.record(recorder, target, source, options));
      return { ...size, data: await readTexels(device, target) };
    } finally {
      scope.dispose();
    }
  };
}
