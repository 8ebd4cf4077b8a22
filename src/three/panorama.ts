import type { Texture } from 'three';
import type { FloatImage } from '../image/image.ts';
import { linearFromSrgb } from '../image/srgb.ts';
import { THREE } from './constants.ts';
import { sampleTexels, wrapIndex } from './sampling.ts';
import { isFlipped, isReadable, isSrgb, type Picture, readTexels } from './texels.ts';
import type { Warn } from './warnings.ts';

// Panoramas here are laid out as three's are: the top row is +y, and the centre +x.

/** Puts the radiance from a direction of unit length into `out`. */
export type Sky = (x: number, y: number, z: number, out: Float32Array) => void;

const AROUND = { wrap: ['repeat', 'clamp'], nearest: false } as const;
const CLAMPED = { wrap: ['clamp', 'clamp'], nearest: false } as const;
/** Each pass of [1 2 1] adds half a texel squared to the variance. */
const BLUR_PASSES = 8;
const BLUR_TEXELS = Math.sqrt(BLUR_PASSES / 2);

export function isCube(texture: Texture): boolean {
  return 'isCubeTexture' in texture || 'isCompressedCubeTexture' in texture;
}

export function isPanorama(texture: Texture): boolean {
  const { mapping } = texture;
  return (
    isCube(texture) ||
    mapping === THREE.EquirectangularReflectionMapping ||
    mapping === THREE.EquirectangularRefractionMapping
  );
}

/** Linear floats, with the row of v = 1 first, as it is seen. Undefined while it loads, or if it cannot be read. */
export function readLinearImage(texture: Texture, warn: Warn): FloatImage | undefined {
  if (!isReadable(texture, warn)) return undefined;
  if (isCube(texture)) return fromCube(texture, warn);
  return linearImage(texture, warn, undefined, !isFlipped(texture));
}

function linearImage(texture: Texture, warn: Warn, face: Picture | undefined, reversesRows: boolean): FloatImage {
  const { width, height, data: stored } = readTexels(texture, warn, face);
  const decode = isSrgb(texture) ? linearFromSrgb : (value: number): number => value;
  const ofByte = stored instanceof Uint8Array && new Float32Array(256).map((_, byte) => decode(byte / 255));
  const data = new Float32Array(stored.length);
  for (let row = 0; row < height; row++) {
    const from = 4 * width * (reversesRows ? height - 1 - row : row);
    for (let i = 0, to = 4 * width * row; i < 4 * width; i++, to++) {
      data[to] = (i & 3) === 3 ? 1 : ofByte ? ofByte[stored[from + i]] : decode(stored[from + i]);
    }
  }
  return { width, height, data };
}

function fromCube(texture: Texture, warn: Warn): FloatImage | undefined {
  const pictures = (texture.image as (Picture & { image?: Picture })[]).map((face) => face?.image ?? face);
  if (pictures.filter(Boolean).length < 6) return undefined;
  const faces = pictures.map((face) => linearImage(texture, warn, face, isFlipped(texture, face)));
  const read = (face: number, across: number, down: number, ahead: number, out: Float32Array): void =>
    sampleTexels(faces[face], CLAMPED, 0.5 + (0.5 * across) / ahead, 0.5 + (0.5 * down) / ahead, out);
  return paint(Math.min(4 * faces[0].width, 4096), (worldX, y, z, out) => {
    // Cube maps are left-handed, so three mirrors x.
    const x = -worldX;
    const most = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
    if (most === Math.abs(x)) read(x > 0 ? 0 : 1, x > 0 ? -z : z, -y, most, out);
    else if (most === Math.abs(y)) read(y > 0 ? 2 : 3, x, y > 0 ? z : -z, most, out);
    else read(z > 0 ? 4 : 5, z > 0 ? x : -x, -y, most, out);
  });
}

export function skyOf(panorama: FloatImage): Sky {
  return (x, y, z, out) => {
    const polar = Math.acos(Math.min(Math.max(y, -1), 1));
    sampleTexels(panorama, AROUND, 0.5 + Math.atan2(z, x) / (2 * Math.PI), polar / Math.PI, out);
  };
}

export function paint(width: number, sky: Sky): FloatImage {
  const height = Math.ceil(width / 2);
  const data = new Float32Array(4 * width * height);
  const azimuths = new Float64Array(width).map((_, column) => ((column + 0.5) / width - 0.5) * 2 * Math.PI);
  const [cosines, sines] = [azimuths.map(Math.cos), azimuths.map(Math.sin)];
  const texel = new Float32Array(4);
  for (let row = 0; row < height; row++) {
    const polar = ((row + 0.5) / height) * Math.PI;
    const [level, y] = [Math.sin(polar), Math.cos(polar)];
    for (let column = 0; column < width; column++) {
      sky(level * cosines[column], y, level * sines[column], texel);
      for (let c = 0; c < 4; c++) data[4 * (row * width + column) + c] = c < 3 ? texel[c] : 1;
    }
  }
  return { width, height, data };
}

/** A Gaussian blur about as wide as a reflection of this roughness, on as few texels as that needs. */
export function blurred(panorama: FloatImage, roughness: number): FloatImage {
  const radians = 0.8 * Math.min(roughness, 1) ** 1.5;
  const width = Math.round((2 * Math.PI * BLUR_TEXELS) / radians);
  if (!(width < 2 * panorama.width)) return panorama;
  let image = shrunk(panorama, Math.min(width, panorama.width));
  for (let pass = 0; pass < BLUR_PASSES; pass++) image = smoothed(smoothed(image, 1, 0), 0, 1);
  return image;
}

function shrunk(source: FloatImage, width: number): FloatImage {
  const height = Math.ceil((source.height * width) / source.width);
  const data = new Float32Array(4 * width * height);
  for (let y = 0; y < source.height; y++) {
    const row = Math.floor((y * height) / source.height);
    for (let x = 0; x < source.width; x++) {
      const to = 4 * (row * width + Math.floor((x * width) / source.width));
      for (let c = 0; c < 4; c++) data[to + c] += source.data[4 * (y * source.width + x) + c];
    }
  }
  // Alpha has counted the texels.
  return { width, height, data: data.map((sum, i) => sum / data[i | 3]) };
}

function smoothed({ width, height, data }: FloatImage, stepX: number, stepY: number): FloatImage {
  const at = (x: number, y: number): number =>
    4 * (wrapIndex(y, height, 'clamp') * width + wrapIndex(x, width, 'repeat'));
  const sums = new Float32Array(data.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [before, here, after] = [at(x - stepX, y - stepY), at(x, y), at(x + stepX, y + stepY)];
      for (let c = 0; c < 4; c++) sums[here + c] = (data[before + c] + 2 * data[here + c] + data[after + c]) / 4;
    }
  }
  return { width, height, data: sums };
}
