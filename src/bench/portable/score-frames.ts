import type { FloatImage } from '../../image/image.ts';
import { meanLuminance } from '../../image/luminance.ts';
import { linearValues } from '../../metrics/scored-image.ts';
import { MAX_PSNR, Scorer, type Scores } from '../../metrics/scorer.ts';
import { cropped, gathered, type Window, windowsOrWhole } from './images.ts';

/** Two renders of one frame with independent samples. */
export type Halves = readonly [FloatImage, FloatImage];

export interface FrameToScore {
  readonly frame: number;
  readonly image: FloatImage & { readonly name: string };
  /** One image or two halves. */
  readonly references: readonly FloatImage[];
}

export interface Scoring {
  /** None means the whole image. */
  readonly windows: readonly Window[];
  readonly exposureEv: number;
  readonly flip: boolean;
  /** The indices of the pixels that `changedPsnr` scores. */
  readonly changedPixels?: Uint32Array;
}

/** Means over the windows. */
export interface FrameScores extends Scores {
  readonly frame: number;
  /** Only in a clip with a change. */
  readonly changedPsnr?: number | null;
}

export interface ScoredFrame {
  readonly scores: FrameScores;
  readonly luminance: { readonly test: number; readonly reference: number };
}

/** Means over the scored frames. */
export interface Quality extends Scores {
  /** Mean luminance over the reference's. */
  readonly luminanceRatio: number | null;
  readonly frames: readonly FrameScores[];
}

/** The halves' difference has twice the variance of one, and their mean has half of it. */
const MEAN_OVER_DIFFERENCE_DB = 10 * Math.log10(4);

/** Scores frames in rising order. Only a frame that follows its predecessor has a `tpsnr`. */
export function scoreFrames(frames: readonly FrameToScore[], scoring: Scoring): ScoredFrame[] {
  const { exposureEv, flip, changedPixels } = scoring;
  const windows = windowsOrWhole(scoring.windows, frames[0].image);
  let scorers: Scorer[] = [];
  return frames.map(({ frame, image, references }, i) => {
    // Checked whole, so that a bad pixel is found outside the windows too, and named by its place in the image.
    linearValues(image, image.name);
    if (frames[i - 1]?.frame !== frame - 1) scorers = windows.map(() => new Scorer({ exposureEv, flip }));
    const luminance = { test: 0, reference: 0 };
    const inWindows = windows.map((window, w) => {
      const [test, a, b] = [image, ...references].map((whole) => cropped(whole, window));
      luminance.test += meanLuminance(test);
      luminance.reference += (meanLuminance(a) + meanLuminance(b ?? a)) / 2;
      return scorers[w].add(test, a, b);
    });
    const scores = { frame, ...meanScores(inWindows) };
    if (!changedPixels) return { scores, luminance };
    const [test, a, b] = [image, ...references].map((whole) => gathered(whole, changedPixels));
    const changedPsnr = new Scorer({ exposureEv, flip: false }).add(test, a, b).psnr;
    return { scores: { ...scores, changedPsnr }, luminance };
  });
}

export function qualityOf(scored: readonly ScoredFrame[]): Quality {
  const frames = scored.map(({ scores }) => scores);
  const followers = frames.filter(({ frame }, i) => frames[i - 1]?.frame === frame - 1);
  const [test, reference] = (['test', 'reference'] as const).map((side) =>
    scored.reduce((sum, { luminance }) => sum + luminance[side], 0),
  );
  const luminanceRatio = reference > 0 ? test / reference : null;
  return { ...meanScores(frames), tpsnr: meanOf(followers.map(({ tpsnr }) => tpsnr)), luminanceRatio, frames };
}

/** Each reference's first half as a frame to score against its second. */
export function halvesToScore(references: Iterable<Halves>): FrameToScore[] {
  // Numbers that are not consecutive, as no tpsnr is wanted.
  return [...references].map(([a, b], i) => ({ frame: 2 * i, image: { ...a, name: 'a reference' }, references: [b] }));
}

/** How close the mean of two halves is to the truth, from the scores of `halvesToScore`. */
export function referencePsnrOf(scored: readonly ScoredFrame[]): number | null {
  const { psnr } = qualityOf(scored);
  return psnr === null ? null : Math.min(psnr + MEAN_OVER_DIFFERENCE_DB, MAX_PSNR);
}

/** Null if there are no values or any is missing, since a mean of the rest would not compare with other rows'. */
export function meanOf(values: readonly (number | null | undefined)[]): number | null {
  const mean = values.reduce<number>((sum, value) => sum + (value ?? Number.NaN), 0) / values.length;
  return Number.isFinite(mean) ? mean : null;
}

function meanScores(all: readonly Scores[]): Scores {
  const mean = (key: keyof Scores): number | null => meanOf(all.map((scores) => scores[key]));
  return { psnr: mean('psnr'), tpsnr: mean('tpsnr'), relMse: mean('relMse'), flip: mean('flip') };
}
