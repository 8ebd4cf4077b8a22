export type Phase = 'loading' | 'compiling' | 'references' | 'rows' | 'scoring';

/** Splits the process's time by what it is waiting for. */
export class Phases {
  readonly #seconds: Record<Phase, number> = { loading: 0, compiling: 0, references: 0, rows: 0, scoring: 0 };
  #phase: Phase = 'loading';
  #sinceMs = 0;

  /** Up to now. */
  get seconds(): Readonly<Record<Phase, number>> {
    this.enter(this.#phase);
    return { ...this.#seconds };
  }

  enter(phase: Phase): void {
    const now = performance.now();
    this.#seconds[this.#phase] += (now - this.#sinceMs) / 1000;
    this.#phase = phase;
    this.#sinceMs = now;
  }
}
