import type { Color } from 'three';

/**
 * Finds changes that three does not announce. Show it the same values in the same order each time, and then ask
 * `hasChanged`. It allocates nothing while they stay the same.
 */
export class Watch {
  readonly #numbers: number[] = [];
  readonly #things: unknown[] = [];
  #nextNumber = 0;
  #nextThing = 0;
  #differs = true;

  number(value = 0): void {
    const at = this.#nextNumber++;
    if (at < this.#numbers.length && Object.is(this.#numbers[at], value)) return;
    this.#numbers[at] = value;
    this.#differs = true;
  }

  /** Compared by identity. */
  thing(value: unknown): void {
    const at = this.#nextThing++;
    if (at < this.#things.length && this.#things[at] === value) return;
    this.#things[at] = value;
    this.#differs = true;
  }

  numbers(values: readonly number[]): void {
    for (let i = 0; i < values.length; i++) this.number(values[i]);
  }

  color(color: Color | undefined): void {
    this.number(color?.r);
    this.number(color?.g);
    this.number(color?.b);
  }

  /** Ends a round. The first round counts as a change. */
  hasChanged(): boolean {
    const differs = this.#differs || this.#nextNumber < this.#numbers.length || this.#nextThing < this.#things.length;
    if (differs) {
      this.#numbers.length = this.#nextNumber;
      this.#things.length = this.#nextThing;
    }
    this.#nextNumber = 0;
    this.#nextThing = 0;
    this.#differs = false;
    return differs;
  }
}
