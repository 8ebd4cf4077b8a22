/** Two copies of something remembered. A frame reads `previous` and must write all of `current`. */
export interface Slot<T> {
  readonly previous: T;
  readonly current: T;
}

/** A remembered CPU value. `previous` is undefined before the first commit. Set `current` in every frame. */
export interface ValueSlot<T> {
  readonly previous: T | undefined;
  current: T | undefined;
}

/**
 * The one owner of all that a view remembers between frames. Committing flips one bit; a frame that is abandoned has
 * written only the `current` side, so there is nothing to undo.
 */
export class History {
  #side = 0;
  #isValid = false;

  /** Whether the `previous` sides hold a frame. While false their contents are arbitrary, NaN included. */
  get isValid(): boolean {
    return this.#isValid;
  }

  slot<T>(create: () => T): Slot<T> {
    return this.#sides([create(), create()]);
  }

  value<T>(): ValueSlot<T> {
    return this.#sides<T | undefined>([undefined, undefined]);
  }

  commit(): void {
    this.#side ^= 1;
    this.#isValid = true;
  }

  invalidate(): void {
    this.#isValid = false;
  }

  #sides<T>(copies: [T, T]): { readonly previous: T; current: T } {
    const side = (): number => this.#side;
    return {
      get previous() {
        return copies[side() ^ 1];
      },
      get current() {
        return copies[side()];
      },
      set current(value) {
        copies[side()] = value;
      },
    };
  }
}
