import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { packagePath } from '../../node/package-path.ts';
import { MAX_SCORED_PIXELS } from './limits.ts';
import type { Scored, ScoreJob } from './score-frames.ts';

/** Scores on the spare cores, a thread for each job, so that the main thread can keep the GPU busy. */
export class ScoringPool {
  /** The pixels of each running job. */
  readonly #running = new Map<Promise<unknown>, number>();

  /** Waits until a core and memory are free. */
  async untilFree(): Promise<void> {
    const pixels = (): number => [...this.#running.values()].reduce((sum, count) => sum + count, 0);
    while (this.#running.size >= availableParallelism() || pixels() >= MAX_SCORED_PIXELS) {
      await Promise.race(this.#running.keys());
    }
  }

  async score(job: ScoreJob): Promise<Scored> {
    const worker = new Worker(packagePath('dist/bench/quality/score-worker.js'), { workerData: job });
    const answer = once(worker, 'message');
    const ended: Promise<unknown> = Promise.allSettled([answer]).then(() => this.#running.delete(ended));
    this.#running.set(ended, job.images.length * job.images[0].width * job.images[0].height);
    return (await answer)[0];
  }
}
