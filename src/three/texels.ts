import type { Texture } from 'three';
import { messageOf } from '../error.ts';
import { decodeHalves } from '../half.ts';
import type { Size } from '../image/image.ts';
import { readPixels } from '../scene/browser/decode-image.ts';
import { THREE } from './constants.ts';
import { decompress } from './decompress.ts';
import type { Warn } from './warnings.ts';
import type { Watch } from './watch.ts';

/** RGBA in the texture's own colour space, with the rows as they are stored. */
export interface Texels extends Size {
  readonly data: Uint8Array | Float32Array;
}

/** The members that tell apart what a texture's `image` can be. */
export interface Picture extends Size {
  readonly data?: ArrayLike<number> | null;
  readonly mipmaps?: readonly Picture[];
  readonly complete?: boolean;
  readonly naturalWidth?: number;
  readonly naturalHeight?: number;
  readonly videoWidth?: number;
  readonly videoHeight?: number;
}

type AnyTexture = Texture & { readonly isVideoTexture?: boolean; readonly isCompressedTexture?: boolean };

const CHANNELS: Readonly<Record<number, number>> = {
  [THREE.RedFormat]: 1,
  [THREE.RGFormat]: 2,
  [THREE.RGBFormat]: 3,
  [THREE.RGBAFormat]: 4,
};
const TYPES: readonly number[] = [THREE.UnsignedByteType, THREE.HalfFloatType, THREE.FloatType];

export function isSrgb({ colorSpace }: Texture): boolean {
  return colorSpace === 'srgb' || colorSpace === 'display-p3';
}

/** Whether the last stored row lies at v = 0. As in WebGL, a bitmap is never flipped, nor are blocks. */
export function isFlipped(texture: Texture, picture: unknown = texture.image): boolean {
  if (isBlockCompressed(texture)) return false;
  return texture.flipY && !(typeof ImageBitmap !== 'undefined' && picture instanceof ImageBitmap);
}

/** Changes when the texels do, and is 0 while they load. A video counts as its first frame. */
export function texelVersion(texture: AnyTexture): number {
  const picture = texture.image as Picture | null;
  if (!picture || picture.data === null || picture.complete === false || picture.videoWidth === 0) return 0;
  return texture.isVideoTexture ? 1 : 1 + texture.source.version;
}

export function watchTexture(watch: Watch, texture: Texture | null | undefined): void {
  watch.thing(texture);
  if (!texture) return;
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  watch.numbers(texture.matrix.elements);
  watch.number(texelVersion(texture));
  watch.number(texture.channel);
  watch.number(texture.mapping);
  watch.number(texture.wrapS);
  watch.number(texture.wrapT);
  watch.number(texture.magFilter);
  watch.thing(texture.image);
  watch.thing(texture.flipY);
  watch.thing(texture.colorSpace);
}

/** Whether `readTexels` can read it now. A texture that is still loading is no cause for a warning. */
export function isReadable(texture: AnyTexture, warn: Warn): boolean {
  if (texture.isRenderTargetTexture) {
    warn(texture, 'a render target cannot be read, and is left out. Give the image that it was made from.');
  } else if (isBlockCompressed(texture) && typeof OffscreenCanvas === 'undefined') {
    warn(texture, 'compressed textures are left out, as only a browser can decode them. Give bytes, halves or floats.');
  } else if (!((isBlockCompressed(texture) || texture.format in CHANNELS) && TYPES.includes(texture.type))) {
    warn(texture, 'integer and depth textures are left out. Give bytes, halves or floats.');
  } else {
    if (texture.isVideoTexture) warn(texture, 'a video shows one frame only.');
    return texelVersion(texture) > 0;
  }
  return false;
}

/** `picture` picks a cube's face. What turns out to be unreadable is white. */
export function readTexels(texture: AnyTexture, warn: Warn, picture = pictureOf(texture)): Texels {
  try {
    if (isBlockCompressed(texture)) return fromBlocks(texture, picture);
    if (picture.data) return fromArray(texture, picture, picture.data);
    const width = picture.naturalWidth ?? picture.videoWidth ?? picture.width;
    const height = picture.naturalHeight ?? picture.videoHeight ?? picture.height;
    if (!(width * height > 0)) throw new Error('it is empty');
    return readPixels(picture as TexImageSource, { width, height });
  } catch (error) {
    warn(texture, `its image cannot be read (${messageOf(error)}), and is shown as white.`);
    return { width: 1, height: 1, data: Uint8Array.of(255, 255, 255, 255) };
  }
}

/** A loader's fallback is a compressed texture too, but in a plain format. */
function isBlockCompressed({ isCompressedTexture = false, format }: AnyTexture): boolean {
  return isCompressedTexture && !(format in CHANNELS);
}

function fromBlocks({ format, type }: Texture, { width, height, data: blocks }: Picture): Texels {
  const size = { width, height };
  return { ...size, data: decompress(blocks as Uint8Array, format, size, type !== THREE.UnsignedByteType) };
}

function pictureOf(texture: AnyTexture): Picture {
  return (texture.isCompressedTexture ? texture.mipmaps[0] : texture.image) as Picture;
}

function fromArray({ format, type }: Texture, { width, height }: Size, stored: ArrayLike<number>): Texels {
  const channels = CHANNELS[format];
  const count = width * height;
  if (!(count > 0 && stored.length >= channels * count)) {
    throw new Error(`${width}x${height} texels need ${channels * count} numbers, not ${stored.length}`);
  }
  const isBytes = type === THREE.UnsignedByteType;
  const data = isBytes ? new Uint8Array(4 * count) : new Float32Array(4 * count);
  const isHalves = type === THREE.HalfFloatType && !(stored instanceof Float32Array);
  const values = isHalves ? decodeHalves(new Uint8Array(new Uint16Array(stored).buffer)) : stored;
  if (values.length === data.length && channels === 4) {
    data.set(values);
    return { width, height, data };
  }
  for (let texel = 0; texel < count; texel++) {
    data[4 * texel + 3] = isBytes ? 255 : 1;
    for (let c = 0; c < channels; c++) data[4 * texel + c] = values[channels * texel + c];
  }
  return { width, height, data };
}
