import { checkRange } from '../options.ts';
import type { Effort } from './settings.ts';

const SCALES = [1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6, 0.55, 0.5];
/** Timings to ignore at the start, while caches fill and clocks ramp up. */
const WARM_UP_TIMINGS = 5;
/** A timing arrives up to this many frames after its own. */
const LATENCY_FRAMES = 3;
/** Input events may come less often than frames, so a short pause is not yet rest. */
const FRAMES_UNTIL_REST = 4;
/** A decision to leave a settled level looks at this many timings, and disregards the two most extreme. */
const WINDOW = 9;
/** A level's cost is the median of this many. */
const ESTIMATE = 5;
/** How often a move may be corrected before the level is held. */
const CORRECTIONS = 2;
/** The share of the budget that a move aims for. */
const AIM = 0.9;
/** The share that the next level must fit in, to be worth leaving a settled one. */
const HEADROOM = 0.78;

/**
 * Chooses the render scale, and at the lowest scale the samples, that keep GPU time within a budget.
 *
 * It assumes that time is proportional to work. Fixed costs make that overrate every move, so it nears the budget
 * from one side and does not overshoot. It moves only on timings, so without them it holds.
 */
export class ResolutionController {
  readonly #budgetMs: number;
  #requestedSpp = 0;
  /** From the most work to the least. */
  #levels: readonly Effort[] = [];
  #level = 0;
  /** The newest timings of the present level. */
  #timingsMs: number[] = [];
  #warmUpLeft = WARM_UP_TIMINGS;
  #correctionsLeft = 0;
  #stillFrames = 0;
  #issued: Effort | undefined;
  /** Frames during which a timing with the right scale may still belong to another effort. */
  #settlingFrames = 0;
  /** The level that the last move left, if that move was a rise, and its cost. */
  #beforeRise: { readonly level: number; readonly ms: number } | undefined;
  /** After a rise that broke the budget, no other is tried until frames take less than this. */
  #riseBelowMs = Number.POSITIVE_INFINITY;

  constructor({ budgetMs }: { readonly budgetMs: number }) {
    checkRange('budgetMs', budgetMs, 1, 1000);
    this.#budgetMs = budgetMs;
  }

  /** Takes a frame's GPU time when it arrives, with the scale that `next` gave for that frame. */
  report(gpuMs: number, scale: number): void {
    if (!Number.isFinite(gpuMs) || gpuMs <= 0 || this.#warmUpLeft-- > 0) return;
    if (this.#isAtRest || this.#settlingFrames > 0 || scale !== this.#levels[this.#level]?.scale) return;
    this.#timingsMs = [...this.#timingsMs.slice(1 - WINDOW), gpuMs];
  }

  /** Call once a frame. `spp` is what the user asked for: the result never has more. */
  next({ isStill, spp }: { readonly isStill: boolean; readonly spp: number }): Effort {
    if (spp !== this.#requestedSpp) {
      this.#requestedSpp = spp;
      this.#levels = levelsFor(spp);
      this.#level = Math.min(this.#level, this.#levels.length - 1);
      this.#timingsMs = [];
      this.#riseBelowMs = Number.POSITIVE_INFINITY;
    }
    this.#stillFrames = isStill ? this.#stillFrames + 1 : 0;
    if (!this.#isAtRest) this.#adapt();
    const effort = this.#levels[this.#isAtRest ? 0 : this.#level];
    const isAmbiguous = effort !== this.#issued && effort.scale === this.#issued?.scale;
    this.#settlingFrames = isAmbiguous ? LATENCY_FRAMES : Math.max(this.#settlingFrames - 1, 0);
    this.#issued = effort;
    return effort;
  }

  get #isAtRest(): boolean {
    return this.#stillFrames >= FRAMES_UNTIL_REST;
  }

  #adapt(): void {
    const isCorrecting = this.#correctionsLeft > 0;
    if (this.#timingsMs.length < (isCorrecting ? ESTIMATE : WINDOW)) return;
    const ms = ascending(this.#timingsMs.slice(-ESTIMATE))[ESTIMATE >> 1];
    const sorted = ascending(this.#timingsMs);
    const [lowMs, highMs] = isCorrecting ? [ms, ms] : [sorted[2], sorted[WINDOW - 3]];
    const mayRise = highMs < this.#riseBelowMs && (!isCorrecting || this.#beforeRise !== undefined);
    const fitsHigher = this.#bestLevel(highMs, isCorrecting ? AIM : HEADROOM) < this.#level;
    const isOver = lowMs > this.#budgetMs * (isCorrecting && !this.#beforeRise ? (1 + AIM) / 2 : 1);
    const level = isOver || (mayRise && fitsHigher) ? this.#bestLevel(ms, AIM) : this.#level;
    if (level === this.#level) {
      this.#correctionsLeft = 0;
      return;
    }
    const failedRise = isCorrecting && isOver ? this.#beforeRise : undefined;
    this.#riseBelowMs = failedRise ? HEADROOM * failedRise.ms : Number.POSITIVE_INFINITY;
    this.#beforeRise = level < this.#level ? { level: this.#level, ms } : undefined;
    this.#correctionsLeft = isCorrecting ? this.#correctionsLeft - 1 : CORRECTIONS;
    this.#level = failedRise ? Math.min(level, failedRise.level) : level;
    this.#timingsMs = [];
  }

  /** The highest level that should fit in a share of the budget, if the present one takes `ms`. */
  #bestLevel(ms: number, share: number): number {
    const affordable = (workOf(this.#levels[this.#level]) * share * this.#budgetMs) / ms;
    const level = this.#levels.findIndex((effort) => workOf(effort) <= affordable);
    return level < 0 ? this.#levels.length - 1 : level;
  }
}

function levelsFor(requestedSpp: number): Effort[] {
  const levels = SCALES.map((scale) => ({ scale, spp: requestedSpp }));
  for (let spp = requestedSpp; spp > 1 && Number.isFinite(spp);) {
    spp = Math.max(1, Math.floor(0.8 * spp));
    levels.push({ scale: Math.min(...SCALES), spp });
  }
  return levels;
}

/** Guides and filtering are taken to cost a pixel as much as one more sample. */
function workOf({ scale, spp }: Effort): number {
  return scale * scale * (spp + 1);
}

function ascending(values: readonly number[]): number[] {
  return values.toSorted((a, b) => a - b);
}
