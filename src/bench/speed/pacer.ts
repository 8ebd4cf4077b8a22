import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources } from '../../gpu/resources.ts';
import { arithmeticProbe, type Probe } from './probes.ts';
import type { Pacing } from './report.ts';

/** Long enough to time by the wall clock, and short enough to stop at once. */
const MIN_LAP_MS = 3;
const MAX_GROUPS = 2 ** 14;
/** A lap may be this much slower than the best, and the clock still count as high. */
const TOLERANCE = 1.15;

/**
 * A GPU that idles lowers its clock several times over, and takes up to a second to raise it. So between timings this
 * runs laps of fixed arithmetic, whose time also tells whether the clock is high.
 */
export class Pacer {
  readonly pacing: Pacing = { timings: 0, slowStarts: 0, waitedMs: 0 };
  readonly #device: GPUDevice;
  readonly #kernel: Kernel;
  readonly #probe: Probe;
  readonly #warmUpMs: number;
  #groups = 1;
  #bestMs = Number.POSITIVE_INFINITY;
  /** While it runs, it goes on until a lap is fast after `pauseAt`, or until the wait is too long. */
  #pauseAt = Number.POSITIVE_INFINITY;
  #running: Promise<boolean> | undefined;

  static async create(resources: Resources, warmUpSeconds: number): Promise<Pacer> {
    const probe = arithmeticProbe(resources, 'f32', MAX_GROUPS);
    const kernel = await compileKernel(resources.device, probe.shader, { constants: probe.constants });
    return new Pacer(resources.device, kernel, probe, 1000 * warmUpSeconds);
  }

  private constructor(device: GPUDevice, kernel: Kernel, probe: Probe, warmUpMs: number) {
    this.#device = device;
    this.#kernel = kernel;
    this.#probe = probe;
    this.#warmUpMs = warmUpMs;
  }

  /** Finds the size of a lap, and its time at the full clock. Nothing else may use the GPU meanwhile. */
  async warmUp(): Promise<void> {
    for (const end = performance.now() + this.#warmUpMs; performance.now() < end;) {
      if ((await this.#lap()) >= MIN_LAP_MS || this.#groups === MAX_GROUPS) continue;
      this.#groups *= 2;
      this.#bestMs = Number.POSITIVE_INFINITY;
    }
  }

  resume(): void {
    if (this.#warmUpMs === 0) return;
    this.#pauseAt = Number.POSITIVE_INFINITY;
    this.#running ??= this.#run();
  }

  /** Resolves with the GPU idle and, unless that took too long, at its full clock. */
  async pauseForTiming(): Promise<void> {
    const start = performance.now();
    this.#pauseAt = start;
    const isFast = (await this.#running) ?? true;
    this.pacing.timings++;
    this.pacing.slowStarts += Number(!isFast);
    this.pacing.waitedMs += performance.now() - start;
  }

  async stop(): Promise<void> {
    this.#pauseAt = Number.NEGATIVE_INFINITY;
    await this.#running;
  }

  async #run(): Promise<boolean> {
    for (;;) {
      const ms = await this.#lap();
      const waitedMs = performance.now() - this.#pauseAt;
      const isFast = ms <= TOLERANCE * this.#bestMs;
      if (waitedMs < 0 || (!isFast && waitedMs < this.#warmUpMs)) continue;
      // A GPU that has throttled will not come back, so later timings are not made to wait for it.
      if (!isFast && Number.isFinite(waitedMs)) this.#bestMs = ms;
      this.#running = undefined;
      return isFast;
    }
  }

  async #lap(): Promise<number> {
    const start = performance.now();
    submit(this.#device, (recorder) => recorder.dispatch(this.#kernel, this.#probe.bindings, this.#groups));
    await this.#device.queue.onSubmittedWorkDone();
    const ms = performance.now() - start;
    this.#bestMs = Math.min(this.#bestMs, ms);
    return ms;
  }
}
