import type { Rgb } from '../material.ts';
import type { Environment } from '../scene.ts';
import { mixRgb, smoothstep } from './maths.ts';
import { panorama, type Softbox } from './panorama.ts';

// Key, fill, two rims and a top light. All lie well above the horizon, so that an orbiting camera sees only backdrop.
const SOFTBOXES: readonly Softbox[] = [
  { azimuth: -35, elevation: 42, width: 50, height: 42, radiance: [5.6, 5.4, 5.1] },
  { azimuth: 70, elevation: 36, width: 55, height: 38, radiance: [1.7, 1.8, 1.95] },
  { azimuth: 155, elevation: 42, width: 18, height: 44, radiance: [4.2, 4.2, 4.3] },
  { azimuth: -125, elevation: 40, width: 30, height: 38, radiance: [2.2, 2.2, 2.25] },
  { azimuth: 20, elevation: 86, width: 44, height: 30, radiance: [1.2, 1.2, 1.2] },
];

const FLOOR: Rgb = [0.19, 0.195, 0.21];
const HORIZON: Rgb = [0.3, 0.31, 0.335];
const CEILING: Rgb = [0.24, 0.245, 0.26];

/**
 * A photographer's studio: softboxes over a seamless grey backdrop. The lights give about four times the backdrop's
 * radiance, so where automatic exposure takes the backdrop to middle grey, a white product comes out white.
 */
export function studioEnvironment(): Environment {
  const backdrop = (y: number): Rgb => mixRgb(HORIZON, y < 0 ? FLOOR : CEILING, smoothstep(0, 0.8, Math.abs(y)));
  return { radiance: panorama(512, backdrop, SOFTBOXES) };
}
