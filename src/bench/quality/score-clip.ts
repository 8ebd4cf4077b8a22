import { messageOf } from '../../error.ts';
import { displayImage, MAX_PSNR } from '../../metrics/scorer.ts';
import type { GpuErrors } from '../../node/gpu-errors.ts';
import { mixed } from './images.ts';
import { meanMotionPx } from './motion.ts';
import { type ClipPictures, chooseCrops, encodePictures, type Pictures } from './pictures.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { References } from './references.ts';
import type { ClipResult, RowResult } from './report.ts';
import { type RowFrames, rowFrames } from './row-frames.ts';
import type { Row } from './rows.ts';
import type { ScoringPool } from './scoring-pool.ts';
import type { Stage } from './stage.ts';

/** The halves' difference has twice the variance of one, and their mean has half of it. */
const MEAN_OVER_DIFFERENCE_DB = 10 * Math.log10(4);

export interface ClipWork {
  readonly stage: Stage;
  readonly clip: PreparedClip;
  readonly references: References;
  readonly rows: readonly Row[];
  /** Scored without FLIP and pictures. */
  readonly sweep: readonly Row[];
  readonly flip: boolean;
  readonly errors: GpuErrors;
  readonly pool: ScoringPool;
  readonly onProgress: (row: Row, fraction: number) => void;
}

export interface ScoredClip {
  readonly result: ClipResult;
  readonly pictures: ClipPictures;
}

type Outcome = { result: RowResult; pictures?: Pictures } | { failure: ClipResult['failures'][number] };

/** Renders a clip's rows, and resolves once the GPU is free. `finish` waits for the scores. A row may fail alone. */
export async function scoreClip(work: ClipWork): Promise<{ finish(): Promise<ScoredClip> }> {
  const { stage, clip, references, errors, pool } = work;
  const { name, windows, exposureEv } = clip.clip;
  const job = {
    numbers: clip.scored,
    references: references.frames,
    windows,
    exposureEv,
    flip: false,
    pictures: false,
  };
  const [lastA, lastB] = references.frames[clip.scored.length - 1];
  const shown = displayImage(mixed(lastA, lastB, 0.5), exposureEv);
  const crops = chooseCrops(shown);

  const score = async (row: Row, { images, cost, sampleCounts: counts }: RowFrames): Promise<Outcome> => {
    const isMain = work.rows.includes(row);
    const { quality, pictures } = await pool.score({ ...job, images, flip: isMain && work.flip, pictures: isMain });
    return {
      result: { row: row.name, method: row.method, spp: row.spp, ...cost, ...quality },
      pictures: pictures && (await encodePictures(pictures, crops, counts && { counts, spp: row.spp })),
    };
  };
  const motionPx = await errors.during(() => meanMotionPx(stage, clip));
  const rows = [...work.rows, ...work.sweep];
  const pending: Promise<Outcome>[] = [];
  for (const row of rows) {
    await pool.untilFree();
    work.onProgress(row, pending.length / rows.length);
    const frames = errors.during(() => rowFrames(stage, clip, row));
    const failed = (error: unknown): Outcome => ({ failure: { row: row.name, message: messageOf(error) } });
    pending.push(frames.then((rendered) => score(row, rendered)).catch(failed));
    await Promise.allSettled([frames]);
  }

  const finish = async (): Promise<ScoredClip> => {
    const images = references.frames.map(([a]) => ({ ...a, name: `a reference of the clip "${name}"` }));
    const [{ quality }, reference, outcomes] = await Promise.all([
      pool.score({ ...job, images, references: references.frames.map(([, b]) => [b]) }),
      encodePictures({ shown }, crops),
      Promise.all(pending),
    ]);
    const scored = outcomes.filter((outcome) => 'result' in outcome);
    const result = {
      name,
      motionPx,
      referencePsnr: quality.psnr === null ? null : Math.min(quality.psnr + MEAN_OVER_DIFFERENCE_DB, MAX_PSNR),
      referencePaths: references.tracedPaths,
      results: scored.map((outcome) => outcome.result),
      failures: outcomes.flatMap((outcome) => ('failure' in outcome ? outcome.failure : [])),
    };
    const rowPictures = scored.flatMap(({ result, pictures }) => (pictures ? [[result.row, pictures] as const] : []));
    return { result, pictures: { reference, rows: new Map(rowPictures) } };
  };
  return { finish };
}
