import { SteadylightError } from '../error.ts';
import type { NamedImage } from '../metrics/scored-image.ts';
import { Scorer, type ScorerOptions, type Scores } from '../metrics/scorer.ts';
import type { TaskOptions } from '../scene/scene.ts';
import { checkWritable } from './atomic-file.ts';
import { errorMap } from './heat-map.ts';
import { isPngPath, readImageFile, readPngFile, writeImageFile } from './image-file.ts';
import { type ImagePool, withImagePool } from './image-pool.ts';
import { inFlight } from './in-flight.ts';
import { frameProgress } from './progress.ts';
import { checkInputsSpared } from './same-file.ts';
import { framePath, framePaths, isSequence, listFrames } from './sequence.ts';
import { release } from './worker-pool.ts';

export interface CompareOptions extends Partial<ScorerOptions> {
  /** Another render of the reference with independent samples. It cancels the references' own noise. */
  readonly secondReference?: string;
  /** A .png file for the error map: of every frame with a run of #, else of the last. */
  readonly errorMap?: string;
  readonly onProgress?: TaskOptions['onProgress'];
}

/** Means over the frames, and each frame's own scores. */
export interface Comparison extends Scores {
  readonly frames: readonly (Scores & { readonly frame: number })[];
}

/** One is scored while the next are decoded. */
const FRAMES_AT_ONCE = 3;

/** Scores two image files, or two `#` sequences with the same frame numbers, in constant memory. */
export async function compareFiles(test: string, reference: string, options: CompareOptions = {}): Promise<Comparison> {
  const { secondReference, errorMap: mapPattern, onProgress, ...scorerOptions } = options;
  const scorer = new Scorer(scorerOptions);
  const patterns = secondReference === undefined ? [test, reference] : [test, reference, secondReference];
  const numbers = await commonFrames(patterns);
  if (mapPattern !== undefined) await checkMapPath(mapPattern, patterns, numbers);
  const frames: Comparison['frames'][number][] = [];
  const advance = frameProgress(numbers.length, onProgress);
  await withImagePool(async (pool) => {
    // Starting threads takes about as long as it saves on one pair.
    const readers = numbers.length > 1 ? pool : undefined;
    const read = async (frame: number): Promise<{ frame: number; images: NamedImage[] }> => ({
      frame,
      images: await Promise.all(patterns.map((pattern) => readFrame(pattern, frame, readers))),
    });
    for await (const { frame, images } of inFlight(numbers, FRAMES_AT_ONCE, read)) {
      const [x, a, b] = images;
      frames.push({ frame, ...scorer.add(x, a, b) });
      if (mapPattern !== undefined && (isSequence(mapPattern) || frame === numbers.at(-1))) {
        await writeImageFile(framePath(mapPattern, frame), errorMap(scorer.pixelErrors, x));
      }
      // A PNG's pixels belong to its decoder.
      release(images.filter(({ data }) => data instanceof Float32Array));
      advance(`Frame ${frames.length} of ${numbers.length}`);
    }
  });
  return { ...scorer.totals, frames };
}

async function checkMapPath(pattern: string, inputs: readonly string[], frames: readonly number[]): Promise<void> {
  if (!isPngPath(pattern)) throw new SteadylightError('bad-option', `The error map is "${pattern}". Name a .png file.`);
  const inputPaths = inputs.flatMap((input) => [...framePaths(input, frames)]);
  checkInputsSpared('The error map', framePaths(pattern, frames), inputPaths);
  await checkWritable(pattern);
}

async function commonFrames(patterns: readonly string[]): Promise<number[]> {
  if (!patterns.some(isSequence)) return [0];
  const lists = await Promise.all(patterns.map((pattern) => (isSequence(pattern) ? listFrames(pattern) : undefined)));
  const spans = lists.map((frames) => (frames ? `has frames ${frames[0]} to ${frames.at(-1)}` : 'is one image'));
  const odd = spans.findIndex((span) => span !== spans[0]);
  if (odd < 0) return lists[0] as number[];
  const found = `${patterns[0]} ${spans[0]}, but ${patterns[odd]} ${spans[odd]}`;
  throw new SteadylightError('file', `${found}. Compare sequences with the same frame numbers.`);
}

async function readFrame(pattern: string, frame: number, pool?: ImagePool): Promise<NamedImage> {
  const path = framePath(pattern, frame);
  const image = await (isPngPath(path) ? readPngFile(path) : (pool?.run('readImageFile', path) ?? readImageFile(path)));
  return { ...image, name: isSequence(pattern) ? `${path} (frame ${frame})` : path };
}
