import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../error.ts';
import type { ByteImage } from '../../image/image.ts';
import { displayImage, Scorer } from '../../metrics/scorer.ts';
import { errorMap } from '../../node/heat-map.ts';
import { cropped, windowsOrWhole } from '../portable/images.ts';
import { type FrameToScore, type ScoredFrame, type Scoring, scoreFrames } from '../portable/score-frames.ts';

export interface ScoreJob {
  readonly frames: readonly FrameToScore[];
  readonly scoring: Scoring;
  /** Whether to picture the last frame, in the first window. */
  readonly isPictured: boolean;
}

export interface ScoreAnswer {
  readonly scored: readonly ScoredFrame[];
  readonly pictures?: { readonly shown: ByteImage; readonly errors: ByteImage };
}

parentPort?.on('message', ({ frames, scoring, isPictured }: ScoreJob) => {
  try {
    const scored = scoreFrames(frames, scoring);
    parentPort?.postMessage({
      scored,
      pictures: isPictured ? picturesOf(frames[frames.length - 1], scoring) : undefined,
    });
  } catch (error) {
    parentPort?.postMessage({ failure: messageOf(error) });
  }
});

function picturesOf({ image, references }: FrameToScore, { windows, exposureEv }: Scoring): ScoreAnswer['pictures'] {
  const [window] = windowsOrWhole(windows, image);
  const [test, a, b] = [image, ...references].map((whole) => cropped(whole, window));
  const scorer = new Scorer({ exposureEv, flip: false });
  scorer.add(test, a, b);
  return { shown: displayImage(test, exposureEv), errors: errorMap(scorer.pixelErrors, test) };
}
