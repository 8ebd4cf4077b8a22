import type { Offset } from '../../frame/frame.ts';
import { checkInteger, withDefaults } from '../../options.ts';

export interface JitterOptions {
  /** Frames before the sequence repeats: 8 or 16 at full scale, more when upscaling. */
  readonly period: number;
  /** Permutes the digits anew in each period, so that a long accumulation keeps finding new positions. */
  readonly scrambled: boolean;
}

export const DEFAULT_JITTER: JitterOptions = { period: 16, scrambled: false };
/** At scale 0.5 four output pixels share the positions, and each still gets 16. */
export const UPSCALE_JITTER: JitterOptions = { period: 64, scrambled: false };

const MAX_PERIOD = 1024;
const DIGITS = 12;

export function checkedJitterOptions(given?: Partial<JitterOptions>, defaults = DEFAULT_JITTER): JitterOptions {
  const options = withDefaults(defaults, given);
  checkInteger('period', options.period, 1, MAX_PERIOD);
  return options;
}

/** A frame's offset in pixels, from -0.5 to 0.5: the Halton (2, 3) sequence from index 1. */
export function haltonJitter(number: number, options?: Partial<JitterOptions>): Offset {
  const { period, scrambled } = checkedJitterOptions(options);
  const index = (number % period) + 1;
  const seed = scrambled ? Math.floor(number / period) + 1 : 0;
  return [radicalInverse(index, 2, seed) - 0.5, radicalInverse(index, 3, seed) - 0.5];
}

/** Each digit is shifted by an amount that depends on the seed, which keeps the strata. Seed 0 shifts none. */
function radicalInverse(index: number, base: number, seed: number): number {
  let value = 0;
  for (let place = 0; place < DIGITS; place++) {
    const digit = Math.floor(index / base ** place);
    const mixed = Math.imul(seed, 0x9e3779b1 + 0x85ebca6a * (place + DIGITS * base));
    const shift = Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) >>> 16;
    value += ((digit + shift) % base) / base ** (place + 1);
  }
  return value;
}
