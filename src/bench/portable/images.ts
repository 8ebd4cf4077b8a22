import type { FloatImage, Size } from '../../image/image.ts';

export type Window = readonly [left: number, top: number, width: number, height: number];

/** No window means the whole image. */
export function windowsOrWhole(windows: readonly Window[], { width, height }: Size): readonly Window[] {
  return windows.length > 0 ? windows : [[0, 0, width, height]];
}

export function mixed(a: FloatImage, b: FloatImage, shareOfB: number): FloatImage {
  const data = new Float32Array(a.data.length);
  for (let i = 0; i < data.length; i++) data[i] = a.data[i] + shareOfB * (b.data[i] - a.data[i]);
  return { width: a.width, height: a.height, data };
}

/** Of an image with any number of channels. A window that holds all of it gives the image itself. */
export function cropped(image: FloatImage, [left, top, width, height]: Window): FloatImage {
  if (width === image.width && height === image.height) return image;
  const channels = image.data.length / (image.width * image.height);
  const data = new Float32Array(channels * width * height);
  for (let y = 0; y < height; y++) {
    const start = channels * ((top + y) * image.width + left);
    data.set(image.data.subarray(start, start + channels * width), channels * y * width);
  }
  return { width, height, data };
}

/** The listed pixels, as an image of one row. */
export function gathered(image: FloatImage, pixels: Uint32Array): FloatImage {
  const data = new Float32Array(4 * pixels.length);
  for (let i = 0; i < data.length; i++) data[i] = image.data[4 * pixels[i >> 2] + (i & 3)];
  return { width: pixels.length, height: 1, data };
}

/** A value for each pixel: `inside` in any of the windows, and 0 elsewhere. */
export function windowMask(windows: readonly Window[], size: Size, inside: number): Uint32Array<ArrayBuffer> {
  const mask = new Uint32Array(size.width * size.height);
  for (const [left, top, width, height] of windowsOrWhole(windows, size)) {
    for (let y = top; y < top + height; y++) mask.fill(inside, y * size.width + left, y * size.width + left + width);
  }
  return mask;
}
