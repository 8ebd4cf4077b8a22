import type { Vector3 } from '../scene.ts';
import { DEGREES, directionAt } from './maths.ts';

/** Repeatable random choices. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = scramble(seed);
  }

  /** In [0, 1). */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    return scramble(this.#state) / 2 ** 32;
  }

  between(min: number, max: number): number {
    return min + (max - min) * this.next();
  }

  /** Spread evenly over the ratios from `min` to `max`. */
  logBetween(min: number, max: number): number {
    return min * (max / min) ** this.next();
  }

  /** From `min` to `max`, both included. */
  integer(min: number, max: number): number {
    return Math.floor(this.between(min, max + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)];
  }

  weighted<T>(choices: readonly (readonly [weight: number, choice: T])[]): T {
    let rest = this.next() * choices.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, choice] of choices) {
      rest -= weight;
      if (rest < 0) return choice;
    }
    return choices[0][1];
  }

  direction(): Vector3 {
    return directionAt(this.between(0, 360), Math.asin(this.between(-1, 1)) / DEGREES);
  }
}

/** MurmurHash3's finaliser. */
function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
