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
  #inFlight = 0;

  constructor(hooks: FrameLoopHooks) {
    this.#hooks = hooks;
  }

  /** Asks for at least one more frame. */
  wake(): void {
    this.#isWanted = true;
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#isWanted || this.#isScheduled || this.#inFlight === MOST_FRAMES_IN_FLIGHT) return;
    this.#isScheduled = true;
    requestAnimationFrame((nowMs) => this.#frame(nowMs).catch(this.#hooks.onError));
  }

  async #frame(nowMs: number): Promise<void> {
    this.#isScheduled = false;
    this.#isWanted = false;
    if (await this.#hooks.draw(nowMs)) this.#isWanted = true;
    this.#inFlight++;
    this.#schedule();
    // This fails only when the device is lost, which is reported on its own.
    await this.#hooks.workDone().catch(() => {});
    this.#inFlight--;
    this.#hooks.onFrameDone(!this.#isWanted && this.#inFlight === 0);
    this.#schedule();
  }
}
