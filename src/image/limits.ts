import { SteadylightError } from '../error.ts';
import { formatSize, type Size } from './image.ts';

const MAX_IMAGE_SIDE = 32_768;
/** A 16K panorama: 2 GiB as RGBA floats. */
const MAX_IMAGE_PIXELS = 16_384 * 8_192;

/** Call with the size that a file's header claims, before allocating for it. */
export function checkImageSize(size: Size, name: string): void {
  const { width, height } = size;
  if (!(width >= 1 && height >= 1)) throw damagedImage(name, `its size is ${formatSize(size)}`);
  if (Math.max(width, height) <= MAX_IMAGE_SIDE && width * height <= MAX_IMAGE_PIXELS) return;
  const limit = `${MAX_IMAGE_SIDE} pixels a side and ${MAX_IMAGE_PIXELS} in all (16384x8192)`;
  throw new SteadylightError('limit', `${name} is ${formatSize(size)}. The limit is ${limit}. Scale it down.`);
}

export function damagedImage(name: string, reason: string, cause?: unknown): SteadylightError {
  return new SteadylightError('bad-image', `${name} is damaged: ${reason}. Export or download it again.`, { cause });
}
