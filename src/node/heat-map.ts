import { RAMP_STOPS } from '../display/ramp.ts';
import type { ByteImage, Size } from '../image/image.ts';

/** The error of the display values that the brightest colour stands for. Fixed, so that maps can be compared. */
export const ERROR_MAP_FULL_SCALE = 0.2;

/** One value a pixel as colours, from black at 0 to pale yellow at `fullScale` and above. */
export function heatMap(values: Float32Array, { width, height }: Size, fullScale: number): ByteImage {
  const data = new Uint8Array(4 * values.length).fill(255);
  const lastStop = RAMP_STOPS.length - 1;
  for (let i = 0; i < values.length; i++) {
    const position = lastStop * Math.min(values[i] / fullScale, 1);
    const stop = Math.min(Math.floor(position), lastStop - 1);
    const from = RAMP_STOPS[stop];
    const to = RAMP_STOPS[stop + 1];
    for (let c = 0; c < 3; c++) data[4 * i + c] = Math.round(from[c] + (position - stop) * (to[c] - from[c]));
  }
  return { width, height, data };
}

/** Pictures a `Scorer`'s `pixelErrors`. */
export function errorMap(pixelErrors: Float32Array, size: Size): ByteImage {
  return heatMap(pixelErrors, size, ERROR_MAP_FULL_SCALE);
}
