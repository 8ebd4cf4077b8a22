import { type Spread, spreadOf } from '../../metrics/spread.ts';
import { napping } from './napping.ts';

/** How long to keep measuring one thing. */
export interface Patience {
  /** How many queues of work are timed. */
  readonly repeats: number;
  /** What the queues should take together. */
  readonly seconds: number;
}

/** Runs `work` with nothing else on the GPU. */
export type Alone = <T>(work: () => Promise<T>) => Promise<T>;

export interface Workload {
  /** Submits one piece of work, without waiting for the GPU. */
  step(): unknown;
  /** Asks for the shortest queues, where the result comes from timestamps. */
  readonly isBrief?: boolean;
  /** Lets no more steps than this wait for the GPU, as a display would. */
  readonly mostInFlight?: number;
  /** Called after the warm-up. */
  onWarm?(): void;
  /** How much has been completed so far. It is read between queues, off the clock. */
  completed?(): Promise<number>;
}

export interface QueueTimes {
  /** A queue's time from its first call until the GPU is idle, over its steps. */
  readonly wallMs: Spread;
  /** The time inside one step. */
  readonly cpuMs: Spread;
  /** Of what `completed` counts, or else of steps. */
  readonly perSecond: Spread;
}

/** Enough to hide the first step's recording, and to use both sides of a history. */
const MIN_QUEUE = 3;
const MAX_QUEUE = 100;
/** Loading takes seconds where a frame takes milliseconds. */
const SLOW_WORK_FACTOR = 8;

/** The one way in which anything is timed, ours or a peer's. Without patience it rehearses: all runs once. */
export class Clock {
  readonly #device: GPUDevice;
  readonly #patience: Patience | undefined;
  readonly #alone: Alone;

  constructor(device: GPUDevice, patience?: Patience, alone: Alone = (work) => work()) {
    this.#alone = alone;
    this.#device = device;
    this.#patience = patience;
  }

  get isRehearsal(): boolean {
    return this.#patience === undefined;
  }

  timeQueues(work: Workload): Promise<QueueTimes> {
    return this.#alone(() => this.#timeQueues(work));
  }

  /** For work that takes seconds: at least one run, and more while patience lasts. */
  repeatSlow<T>(run: () => Promise<T>): Promise<T[]> {
    return this.#alone(async () => {
      const { repeats = 1, seconds = 0 } = this.#patience ?? {};
      const end = performance.now() + 1000 * SLOW_WORK_FACTOR * seconds;
      const results: T[] = [];
      do results.push(await run());
      while (results.length < repeats && performance.now() < end);
      return results;
    });
  }

  async #timeQueues(work: Workload): Promise<QueueTimes> {
    const length = await this.#warmUp(work);
    const [wall, cpu, rates]: number[][] = [[], [], []];
    let before = (await work.completed?.()) ?? 0;
    for (let i = 0; i < (this.#patience?.repeats ?? 1); i++) {
      const ms = await this.#runQueue(work, length, cpu);
      const after = (await work.completed?.()) ?? before + length;
      wall.push(ms / length);
      rates.push((1000 * (after - before)) / ms);
      before = after;
    }
    return { wallMs: spreadOf(wall), cpuMs: spreadOf(cpu), perSecond: spreadOf(rates) };
  }

  /** Gives the length of the queues to time. */
  async #warmUp(work: Workload): Promise<number> {
    if (!this.#patience) return 1;
    await this.#runQueue(work, 1);
    const stepMs = (await this.#runQueue(work, MIN_QUEUE - 1)) / (MIN_QUEUE - 1);
    work.onWarm?.();
    if (work.isBrief) return MIN_QUEUE;
    const { seconds, repeats } = this.#patience;
    return Math.min(MAX_QUEUE, Math.max(MIN_QUEUE, Math.round((1000 * seconds) / repeats / stepMs)));
  }

  async #runQueue(work: Workload, length: number, cpuMs: number[] = []): Promise<number> {
    await this.#device.queue.onSubmittedWorkDone();
    const start = performance.now();
    const inFlight: Promise<unknown>[] = [];
    for (let i = 0; i < length; i++) {
      if (inFlight.length === work.mostInFlight) await napping(inFlight.shift() as Promise<unknown>);
      const called = performance.now();
      await work.step();
      cpuMs.push(performance.now() - called);
      if (work.mostInFlight) inFlight.push(this.#device.queue.onSubmittedWorkDone());
    }
    await this.#device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  }
}
