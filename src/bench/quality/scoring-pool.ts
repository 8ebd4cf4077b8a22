import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { SteadylightError } from '../../error.ts';
import { packagePath } from '../../node/package-path.ts';
import { MAX_SCORED_PIXELS } from './limits.ts';
import type { ScoreAnswer, ScoreJob } from './score-worker.ts';

/** The main thread and the shader compiler keep a core each. */
const MAX_WORKERS = Math.max(1, availableParallelism() - 2);

/** Scores on the spare cores, so that the main thread can keep the GPU busy. */
export class ScoringPool {
  readonly #workers = new Set<Worker>();
  readonly #idle: Worker[] = [];
  readonly #waiting: ((worker: Worker) => void)[] = [];
  /** The pixels of each job that has not ended. */
  readonly #unfinished = new Map<Promise<unknown>, number>();

  /** Waits until there is memory for another job. */
  async untilFree(): Promise<void> {
    while ([...this.#unfinished.values()].reduce((sum, pixels) => sum + pixels, 0) >= MAX_SCORED_PIXELS) {
      await Promise.race(this.#unfinished.keys());
    }
  }

  score(job: ScoreJob): Promise<ScoreAnswer> {
    const answer = this.#run(job);
    const ended: Promise<unknown> = Promise.allSettled([answer]).then(() => this.#unfinished.delete(ended));
    const { width, height } = job.frames[0].image;
    this.#unfinished.set(ended, job.frames.length * width * height);
    return answer;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => worker.terminate()));
  }

  async #run(job: ScoreJob): Promise<ScoreAnswer> {
    const canStart = this.#workers.size < MAX_WORKERS;
    let worker =
      this.#idle.pop() ?? (canStart ? this.#start() : await new Promise<Worker>((take) => this.#waiting.push(take)));
    worker.postMessage(job);
    const [answer] = await once(worker, 'message').catch((error: Error) => {
      // It has died, as of too little memory, and the jobs that wait need another.
      this.#workers.delete(worker);
      worker = this.#start();
      return [{ failure: error.message }];
    });
    const next = this.#waiting.shift();
    if (next) next(worker);
    else this.#idle.push(worker);
    if (answer.failure) throw new SteadylightError('bad-image', answer.failure);
    return answer;
  }

  #start(): Worker {
    const worker = new Worker(packagePath('dist/bench/quality/score-worker.js'));
    this.#workers.add(worker);
    return worker;
  }
}
