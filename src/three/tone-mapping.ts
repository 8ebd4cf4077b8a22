import type { ToneMapping } from 'three';
import type { ToneMap } from '../display/display.ts';
import { checkRange } from '../options.ts';
import { THREE } from './constants.ts';
import type { Warn } from './warnings.ts';

export interface Tone {
  readonly toneMap: ToneMap;
  /** In stops. */
  readonly exposure: number;
}

const TONE_MAPS: Readonly<Record<number, readonly [toneMap: ToneMap, gain: number]>> = {
  [THREE.LinearToneMapping]: ['linear', 1],
  [THREE.ReinhardToneMapping]: ['reinhard', 1],
  // three brightens the image before this curve.
  [THREE.ACESFilmicToneMapping]: ['aces', 1 / 0.6],
  [THREE.AgXToneMapping]: ['agx', 1],
  [THREE.NeutralToneMapping]: ['neutral', 1],
};
/** An exposure of 0, as at the start of a fade, is as dark as makes no difference. */
const DARKEST_STOPS = -60;

export function convertTone(toneMapping: ToneMapping, exposure: number, warn: Warn): Tone {
  checkRange('toneMappingExposure', exposure, 0, 1e18);
  // As in three, the exposure is part of tone mapping.
  if (toneMapping === THREE.NoToneMapping) return { toneMap: 'linear', exposure: 0 };
  if (!TONE_MAPS[toneMapping]) warn({ type: 'toneMapping', name: '' }, 'Cineon and custom curves are shown as ACES.');
  const [toneMap, gain] = TONE_MAPS[toneMapping] ?? TONE_MAPS[THREE.ACESFilmicToneMapping];
  return { toneMap, exposure: Math.max(Math.log2(gain * exposure), DARKEST_STOPS) };
}
