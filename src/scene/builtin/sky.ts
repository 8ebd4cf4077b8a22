import type { Rgb } from '../material.ts';
import type { Environment } from '../scene.ts';
import { mixRgb, smoothstep } from './maths.ts';
import { panorama, type Softbox } from './panorama.ts';

export interface SkyColors {
  readonly zenith: Rgb;
  readonly horizon: Rgb;
  readonly ground: Rgb;
}

export const CLEAR_SKY: SkyColors = {
  zenith: [0.3, 0.48, 0.9],
  horizon: [0.85, 0.88, 0.95],
  ground: [0.3, 0.28, 0.25],
};

/** A graded sky. `patches` are brighter parts of it, such as clouds or a sun. */
export function skyEnvironment({ zenith, horizon, ground }: SkyColors, patches: readonly Softbox[] = []): Environment {
  const backdrop = (y: number): Rgb =>
    y > 0 ? mixRgb(zenith, horizon, (1 - y) ** 3) : mixRgb(horizon, ground, smoothstep(0, 0.08, -y));
  return { radiance: panorama(256, backdrop, patches) };
}
