import { awaitedLater } from '../../promises.ts';
import { type FrameToScore, type Quality, qualityOf, type Scoring } from '../portable/score-frames.ts';
import type { ScoreAnswer } from './score-worker.ts';
import type { ScoringPool } from './scoring-pool.ts';

/** Small enough to spread a long clip over the cores, and large enough that few frames are scored twice. */
const PIXELS_PER_JOB = 2 ** 21;
const LEAST_FRAMES_PER_JOB = 4;

/** Scores one row's frames as they arrive, so that memory does not grow with their number. */
export class RowScorer {
  readonly #pool: ScoringPool;
  readonly #scoring: Scoring;
  readonly #answers: Promise<ScoreAnswer>[] = [];
  #frames: FrameToScore[] = [];
  /** 1 if `#frames` starts with a frame of the last job, which is there for the next one's `tpsnr`. */
  #repeated = 0;

  constructor(pool: ScoringPool, scoring: Scoring) {
    this.#pool = pool;
    this.#scoring = scoring;
  }

  async add(next: FrameToScore): Promise<void> {
    const frames = this.#frames;
    const pixels = frames.length * next.image.width * next.image.height;
    if (frames.length >= LEAST_FRAMES_PER_JOB && pixels >= PIXELS_PER_JOB) {
      this.#send(false);
      this.#frames = frames.slice(-1).filter(({ frame }) => frame === next.frame - 1);
      this.#repeated = this.#frames.length;
      await this.#pool.untilFree();
    }
    this.#frames.push(next);
  }

  /** Call it after the last frame. */
  async finish(isPictured: boolean): Promise<{ quality: Quality; pictures: ScoreAnswer['pictures'] }> {
    this.#send(isPictured);
    this.#frames = [];
    const answers: ScoreAnswer[] = [];
    // In order, so that the first bad frame is the one that is named.
    for (const answer of this.#answers) answers.push(await answer);
    return { quality: qualityOf(answers.flatMap(({ scored }) => scored)), pictures: answers.at(-1)?.pictures };
  }

  #send(isPictured: boolean): void {
    const repeated = this.#repeated;
    const answer = this.#pool.score({ frames: this.#frames, scoring: this.#scoring, isPictured });
    this.#answers.push(
      awaitedLater(answer.then(({ scored, pictures }) => ({ scored: scored.slice(repeated), pictures }))),
    );
  }
}
