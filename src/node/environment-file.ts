import { SteadylightError } from '../error.ts';
import type { Environment } from '../scene/scene.ts';
import { readImageFile } from './image-file.ts';

export function isPanoramaPath(text: string): boolean {
  return /\.(hdr|exr|pfm)$/i.test(text);
}

/** The environment that `text` names: the path of an equirectangular panorama, a uniform `R,G,B`, or `none`. */
export async function loadEnvironment(text: string): Promise<Environment> {
  if (isPanoramaPath(text)) return { radiance: await readImageFile(text) };
  if (text === 'none') return { radiance: [0, 0, 0] };
  const values = text.split(',').map((part) => (part.trim() ? Number(part) : Number.NaN));
  if (values.length === 3 && values.every((value) => value >= 0 && Number.isFinite(Math.fround(value)))) {
    return { radiance: [values[0], values[1], values[2]] };
  }
  const remedy = 'Give an .hdr, .exr or .pfm panorama, three radiances of 0 or more as R,G,B, or none.';
  throw new SteadylightError('bad-option', `The environment is "${text}". ${remedy}`);
}
