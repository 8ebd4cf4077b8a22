import type { ByteImage, FloatImage } from '../../image/image.ts';
import { meanLuminance } from '../../image/luminance.ts';
import { linearValues } from '../../metrics/scored-image.ts';
import { displayImage, Scorer, type Scores } from '../../metrics/scorer.ts';
import { errorMap } from '../../node/heat-map.ts';
import { cropped } from './images.ts';
import { meanOf, type Quality } from './report.ts';
import type { Window } from './suite.ts';

export interface ScoreJob {
  /** Rising. `images` and `references` have an item for each. */
  readonly numbers: readonly number[];
  readonly images: readonly (FloatImage & { readonly name: string })[];
  /** One image or two halves. */
  readonly references: readonly (readonly FloatImage[])[];
  /** None means the whole image. */
  readonly windows: readonly Window[];
  readonly exposureEv: number;
  readonly flip: boolean;
  readonly pictures: boolean;
}

export interface Scored {
  readonly quality: Quality;
  /** Of the last frame. */
  readonly pictures?: { readonly shown: ByteImage; readonly errors: ByteImage };
}

export function scoreFrames(job: ScoreJob): Scored {
  const { numbers, images, references, exposureEv, flip } = job;
  const windows: readonly Window[] = job.windows.length > 0 ? job.windows : [[0, 0, images[0].width, images[0].height]];
  const followsLast = (i: number): boolean => numbers[i - 1] === numbers[i] - 1;
  const luminance = { test: 0, reference: 0 };
  let scorers: Scorer[] = [];
  const frames = numbers.map((frame, i) => {
    // Checked whole, so that a bad pixel is found outside the windows too, and named by its place in the image.
    linearValues(images[i], images[i].name);
    if (!followsLast(i)) scorers = windows.map(() => new Scorer({ exposureEv, flip }));
    const scores = windows.map((window, w) => {
      const [test, a, b] = [images[i], ...references[i]].map((image) => cropped(image, window));
      luminance.test += meanLuminance(test);
      luminance.reference += (meanLuminance(a) + meanLuminance(b ?? a)) / 2;
      return scorers[w].add(test, a, b);
    });
    return { frame, ...meanScores(scores) };
  });
  const tpsnr = meanOf(frames.filter((_, i) => followsLast(i)).map((scores) => scores.tpsnr));
  const luminanceRatio = luminance.reference > 0 ? luminance.test / luminance.reference : null;
  const quality = { ...meanScores(frames), tpsnr, luminanceRatio, frames };
  return { quality, pictures: job.pictures ? lastPictures(job) : undefined };
}

function meanScores(all: readonly Scores[]): Scores {
  const mean = (key: keyof Scores): number | null => meanOf(all.map((scores) => scores[key]));
  return { psnr: mean('psnr'), tpsnr: mean('tpsnr'), relMse: mean('relMse'), flip: mean('flip') };
}

function lastPictures({ images, references, exposureEv }: ScoreJob): Scored['pictures'] {
  const [image, [a, b]] = [images[images.length - 1], references[images.length - 1]];
  const scorer = new Scorer({ exposureEv, flip: false });
  scorer.add(image, a, b);
  return { shown: displayImage(image, exposureEv), errors: errorMap(scorer.pixelErrors, image) };
}
