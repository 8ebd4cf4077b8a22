import type { FloatImage } from '../../image/image.ts';
import type { Window } from './suite.ts';

export function mixed(a: FloatImage, b: FloatImage, shareOfB: number): FloatImage {
  const data = new Float32Array(a.data.length);
  for (let i = 0; i < data.length; i++) data[i] = a.data[i] + shareOfB * (b.data[i] - a.data[i]);
  return { width: a.width, height: a.height, data };
}

export function cropped(image: FloatImage, [left, top, width, height]: Window): FloatImage {
  const data = new Float32Array(4 * width * height);
  for (let y = 0; y < height; y++) {
    const start = 4 * ((top + y) * image.width + left);
    data.set(image.data.subarray(start, start + 4 * width), 4 * y * width);
  }
  return { width, height, data };
}
