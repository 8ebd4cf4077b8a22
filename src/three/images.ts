import type { Texture } from 'three';
import type { ByteImage, Size } from '../image/image.ts';
import { linearFromSrgb, srgbEncoder } from '../image/srgb.ts';
import { unit } from '../scene/factor-limits.ts';
import { determinantOf, type Sampling, sampleTexels, samplingOf, transformBetween, wrapIndex } from './sampling.ts';
import { isFlipped, isSrgb, readTexels, texelVersion } from './texels.ts';
import type { Warn } from './warnings.ts';

/** How to make an image for a material's slot. Recipes with the same key give the same image, in the same role. */
export interface ImageRecipe {
  readonly key: string;
  /** The texture whose UV channel and sampling the image takes. */
  readonly texture: Texture;
  make(warn: Warn): ByteImage;
}

/** Some channels of an image, and where they go in another. */
export interface Layer {
  readonly image: ImageRecipe;
  readonly channels: readonly (readonly [from: number, to: number])[];
}

/** A bump map's normals are this many times too steep, so that a step of one byte survives. */
export const BUMP_GAIN = 4;
/** Packing enlarges an image no further than this, to hold the repeats of a tiled layer. */
const LARGEST_ENLARGED_SIDE = 2048;

const pictureIds = new WeakMap<object, number>();
let nextPictureId = 0;

/** The texture in bytes, sRGB-encoded if it is a colour, whatever its own colour space. */
export function plainImage(texture: Texture, role: 'color' | 'data'): ImageRecipe {
  const picture = texture.image as object;
  if (!pictureIds.has(picture)) pictureIds.set(picture, nextPictureId++);
  const change = isSrgb(texture) === (role === 'color') ? 'none' : role;
  const make = (warn: Warn): ByteImage => {
    const { width, height, data: stored } = readTexels(texture, warn);
    if (stored instanceof Uint8Array && change === 'none') return { width, height, data: stored };
    const encode = { none: (value: number): number => value, color: srgbEncoder(), data: linearFromSrgb }[change];
    const data = new Uint8Array(stored.length);
    if (stored instanceof Uint8Array) {
      const table = new Uint8Array(256).map((_, byte) => Math.round(255 * encode(byte / 255)));
      for (let i = 0; i < data.length; i++) data[i] = (i & 3) === 3 ? stored[i] : table[stored[i]];
    } else {
      for (let i = 0; i < data.length; i++) {
        data[i] = Math.round(255 * ((i & 3) === 3 ? unit(stored[i]) : encode(unit(stored[i]))));
      }
    }
    return { width, height, data };
  };
  return { key: `${pictureIds.get(picture)}.${texelVersion(texture)}.${role}.${change}`, texture, make };
}

/** A normal map that stores only x and y. */
export function withDerivedBlue({ key, texture, make }: ImageRecipe): ImageRecipe {
  const derive = (image: ByteImage): ByteImage => {
    const { data } = image;
    for (let at = 0; at < data.length; at += 4) {
      const squared = 1 - (data[at] / 127.5 - 1) ** 2 - (data[at + 1] / 127.5 - 1) ** 2;
      data[at + 2] = Math.round(127.5 * (1 + Math.sqrt(unit(squared))));
    }
    return image;
  };
  return { key: `derived(${key})`, texture, make: (warn) => derive(make(warn)) };
}

/** A normal map whose y points the other way. */
export function withInvertedGreen({ key, texture, make }: ImageRecipe): ImageRecipe {
  const invert = (image: ByteImage): ByteImage => {
    for (let at = 1; at < image.data.length; at += 4) image.data[at] = 255 - image.data[at];
    return image;
  };
  return { key: `inverted(${key})`, texture, make: (warn) => invert(make(warn)) };
}

/** The normal map of a height map. three takes slopes over a pixel of the screen; these are taken over a texel. */
export function normalsFromBumps({ key, texture, make }: ImageRecipe): ImageRecipe {
  const { wrap } = samplingOf(texture);
  const rowsUp = isFlipped(texture) ? -1 : 1;
  const differentiate = ({ width, height, data: heights }: ByteImage): ByteImage => {
    const data = new Uint8Array(heights.length).fill(255);
    const at = (x: number, y: number): number =>
      heights[4 * (wrapIndex(y, height, wrap[1]) * width + wrapIndex(x, width, wrap[0]))];
    const byte = (fall: number): number => Math.min(Math.max(128 + fall, 0), 255);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        data[4 * (y * width + x)] = byte(at(x - 1, y) - at(x + 1, y));
        data[4 * (y * width + x) + 1] = byte(at(x, y - rowsUp) - at(x, y + rowsUp));
      }
    }
    return { width, height, data };
  };
  return { key: `bumps(${key} ${wrap} ${rowsUp})`, texture, make: (warn) => differentiate(make(warn)) };
}

/**
 * One image from maps that three keeps apart. Each channel is the product of what the layers put there. It is laid
 * out as the layer that repeats least, which is exact where the others repeat a whole number of times within that.
 */
export function packedImage(layers: readonly Layer[]): ImageRecipe {
  const samplings = layers.map(({ image }) => samplingOf(image.texture));
  const repeats = samplings.map(({ transform }) => Math.abs(determinantOf(transform)));
  const base = Math.max(repeats.indexOf(Math.min(...repeats)), 0);
  const within = samplings.map((sampling) => ({
    ...sampling,
    transform: transformBetween(samplings[base].transform, sampling.transform),
  }));
  // Rounded, so that layers that scroll together keep their key.
  const keys = layers.map(({ image, channels }, i) => {
    const { transform, wrap, nearest } = within[i];
    return [image.key, channels, transform.map((value) => Math.round(1e6 * value)), wrap, nearest];
  });
  const make = (warn: Warn): ByteImage => {
    const images = layers.map(({ image }) => image.make(warn));
    const size = packedSize(images, within);
    const packed = { ...size, data: new Uint8Array(4 * size.width * size.height).fill(255) };
    for (const [i, { channels }] of layers.entries()) multiplyChannels(images[i], within[i], channels, packed);
    return packed;
  };
  return { key: `packed(${keys.join(';')})`, texture: layers[base].image.texture, make };
}

function packedSize(images: readonly ByteImage[], within: readonly Sampling[]): Size {
  const side = (axis: 0 | 2): number => {
    const sides = images.map(({ width, height }, i) => {
      const { transform } = within[i];
      const wanted = Math.round(Math.hypot(transform[axis] * width, transform[axis + 1] * height)) || 1;
      return Math.min(wanted, Math.max(width, height, LARGEST_ENLARGED_SIDE));
    });
    return Math.max(...sides);
  };
  return { width: side(0), height: side(2) };
}

function multiplyChannels(source: ByteImage, sampling: Sampling, channels: Layer['channels'], target: ByteImage): void {
  const { width, height, data } = target;
  const [a, b, c, d, e, f] = sampling.transform;
  const texel = new Float32Array(4);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const u = (x + 0.5) / width;
      const v = (y + 0.5) / height;
      sampleTexels(source, sampling, a * u + c * v + e, b * u + d * v + f, texel);
      for (const move of channels) {
        const at = 4 * (y * width + x) + move[1];
        data[at] = Math.round((data[at] * texel[move[0]]) / 255);
      }
    }
  }
}
