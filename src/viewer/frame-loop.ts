const MOST_FRAMES_IN_FLIGHT = 2;

export interface FrameLoopHooks {
  /** Submits a frame, and gives whether another should follow. */
  readonly draw: (nowMs: number) => Promise<boolean>;
  /** Resolves when the GPU has finished all that was submitted. */
  readonly workDone: () => Promise<unknown>;
  readonly onFrameDone: (isIdle: boolean) => void;
  readonly onError: (error: unknown) => void;
}

/** Draws on animation frames while there is something to draw. A short queue keeps input from lagging. */
export class FrameLoop {
  readonly #hooks: FrameLoopHooks;
  #isWanted = false;
  #isScheduled = false;
  #isPaused = false;
  #inFlight = 0;
  /** A library's back end submits a frame over several tasks. */
  #drawing: Promise<boolean> | undefined;

  constructor(hooks: FrameLoopHooks) {
    this.#hooks = hooks;
  }

  /** Asks for at least one more frame. */
  wake(): void {
    this.#isWanted = true;
    this.#schedule();
  }

  /** Resolves once no frame is being submitted. None starts until `resume`. */
  async pause(): Promise<void> {
    this.#isPaused = true;
    await this.#drawing?.catch(() => {});
  }

  resume(): void {
    this.#isPaused = false;
    this.wake();
  }

  #schedule(): void {
    const isBusy = this.#isScheduled || this.#drawing || this.#inFlight === MOST_FRAMES_IN_FLIGHT;
    if (!this.#isWanted || this.#isPaused || isBusy) return;
    this.#isScheduled = true;
    requestAnimationFrame((nowMs) => this.#frame(nowMs).catch(this.#hooks.onError));
  }

  async #frame(nowMs: number): Promise<void> {
    this.#isScheduled = false;
    if (this.#isPaused) return;
    this.#isWanted = false;
    this.#drawing = this.#hooks.draw(nowMs);
    if (await this.#drawing) this.#isWanted = true;
    this.#drawing = undefined;
    this.#inFlight++;
    this.#schedule();
    // This fails only when the device is lost, which is reported on its own.
    await this.#hooks.workDone().catch(() => {});
    this.#inFlight--;
    if (!this.#isPaused) this.#hooks.onFrameDone(!this.#isWanted && !this.#drawing && this.#inFlight === 0);
    this.#schedule();
  }
}
