import type { Texture } from 'three';
import type { TextureRef, WrapMode } from '../scene/material.ts';
import { THREE } from './constants.ts';
import { isFlipped, type Texels } from './texels.ts';

export type UvTransform = TextureRef['transform'];
export type Sampling = Omit<TextureRef, 'image' | 'uvSet'>;

const WRAP_MODES: Readonly<Record<number, WrapMode>> = {
  [THREE.RepeatWrapping]: 'repeat',
  [THREE.MirroredRepeatWrapping]: 'mirror',
};

/** From a mesh's UVs to the texture's, as three has them. */
export function uvTransformOf({ matrix: { elements } }: Texture): UvTransform {
  return [elements[0], elements[1], elements[3], elements[4], elements[6], elements[7]];
}

/** How to read the stored rows. Flipping is left to the transform, so it costs no copy of the image. */
export function samplingOf(texture: Texture): Sampling {
  const [a, b, c, d, e, f] = uvTransformOf(texture);
  return {
    wrap: [WRAP_MODES[texture.wrapS] ?? 'clamp', WRAP_MODES[texture.wrapT] ?? 'clamp'],
    nearest: texture.magFilter === THREE.NearestFilter,
    transform: isFlipped(texture) ? [a, 0 - b, c, 0 - d, e, 1 - f] : [a, b, c, d, e, f],
  };
}

export function determinantOf([a, b, c, d]: UvTransform): number {
  return a * d - b * c;
}

/** Takes the coordinates that `from` gives to those that `to` gives for the same UV. */
export function transformBetween(from: UvTransform, to: UvTransform): UvTransform {
  const scale = 1 / determinantOf(from) || 0;
  const [p, q, r, s] = [from[3] * scale, -from[1] * scale, -from[2] * scale, from[0] * scale];
  const [a, b, c, d] = [to[0] * p + to[2] * q, to[1] * p + to[3] * q, to[0] * r + to[2] * s, to[1] * r + to[3] * s];
  return [a, b, c, d, to[4] - a * from[4] - c * from[5], to[5] - b * from[4] - d * from[5]];
}

export function wrapIndex(index: number, count: number, mode: WrapMode): number {
  if (index >= 0 && index < count) return index;
  if (mode === 'clamp') return index < 0 ? 0 : count - 1;
  const period = mode === 'repeat' ? count : 2 * count;
  const within = ((index % period) + period) % period;
  return within < count ? within : period - 1 - within;
}

/** Puts the four channels at (u, v) into `out`, in the units of the texels. v = 0 is the first row. */
export function sampleTexels(
  { width, height, data }: Texels,
  { wrap, nearest }: Omit<Sampling, 'transform'>,
  u: number,
  v: number,
  out: Float32Array,
): void {
  const x = nearest ? Math.floor(u * width) : u * width - 0.5;
  const y = nearest ? Math.floor(v * height) : v * height - 0.5;
  const column = Math.floor(x);
  const row = Math.floor(y);
  const left = 4 * wrapIndex(column, width, wrap[0]);
  const right = 4 * wrapIndex(column + 1, width, wrap[0]);
  const top = 4 * width * wrapIndex(row, height, wrap[1]);
  const bottom = 4 * width * wrapIndex(row + 1, height, wrap[1]);
  for (let c = 0; c < 4; c++) {
    const upper = data[top + left + c] + (x - column) * (data[top + right + c] - data[top + left + c]);
    const lower = data[bottom + left + c] + (x - column) * (data[bottom + right + c] - data[bottom + left + c]);
    out[c] = upper + (y - row) * (lower - upper);
  }
}
