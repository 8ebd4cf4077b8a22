import { messageOf } from '../../error.ts';
import { readImage } from '../../gpu/readback.ts';
import type { FloatImage } from '../../image/image.ts';
import { linearValues } from '../../metrics/scored-image.ts';
import { displayImage } from '../../metrics/scorer.ts';
import type { GpuErrors } from '../../node/gpu-errors.ts';
import { awaitedLater } from '../../promises.ts';
import { cropped, mixed, windowsOrWhole } from '../portable/images.ts';
import { type Player, playFrames } from '../portable/play-frames.ts';
import {
  type FrameToScore,
  type Halves,
  halvesToScore,
  referencePsnrOf,
  type Scoring,
} from '../portable/score-frames.ts';
import { changedPixels } from './changed-pixels.ts';
import { kindOf } from './clip-kind.ts';
import { readFrames, statedCost } from './frame-files.ts';
import { meanMotionPx } from './motion.ts';
import { type ClipPictures, chooseCrops, encodePictures, type Pictures } from './pictures.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { References } from './references.ts';
import type { ClipResult, Cost, RowResult } from './report.ts';
import { RowScorer } from './row-scorer.ts';
import type { Row } from './rows.ts';
import type { ScoringPool } from './scoring-pool.ts';
import type { Stage } from './stage.ts';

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
  /** Gives the row's method, with the GPU ready to be timed. */
  readonly playerOf: (row: Row) => Promise<Player>;
  readonly onProgress: (row: Row, fraction: number) => void;
}

export interface ScoredClip {
  readonly result: ClipResult;
  readonly pictures: ClipPictures;
}

type Outcome = { result: RowResult; pictures?: Pictures } | { failure: ClipResult['failures'][number] };
type OnImage = (frame: number, image: FrameToScore['image']) => Promise<void>;

interface Rendered {
  readonly cost: Cost;
  /** Of the last scored frame, for a row that places its samples. */
  readonly counts?: FloatImage;
}

/** Renders a clip's rows, and resolves once the GPU is free. `scored` waits for the scores. A row may fail alone. */
export async function scoreClip(work: ClipWork): Promise<{ scored: Promise<ScoredClip> }> {
  const { stage, clip, references, errors, pool } = work;
  const { name, windows, exposureEv, scaled } = clip.clip;
  const referenceOf = new Map(clip.scored.map((frame, i) => [frame, references.frames[i]]));
  const scoring = { windows, exposureEv, flip: false };
  const noise = pool.score({ frames: halvesToScore(new Set(references.frames)), scoring, isPictured: false });
  const changed = changeOf(clip, referenceOf);
  const [pictured] = windowsOrWhole(windows, clip.size);
  const [lastA, lastB] = references.frames[clip.scored.length - 1];
  const shown = displayImage(cropped(mixed(lastA, lastB, 0.5), pictured), exposureEv);
  const crops = chooseCrops(shown);

  const score = async (row: Row, scorer: RowScorer, { cost, counts }: Rendered): Promise<Outcome> => {
    const { quality, pictures } = await scorer.finish(work.rows.includes(row));
    const samples = counts && { counts: cropped(counts, pictured).data, spp: row.spp };
    return {
      result: { row: row.name, method: row.method, spp: row.spp, ...cost, ...quality },
      pictures: pictures && (await encodePictures(pictures, crops, samples)),
    };
  };
  const motionPx = await errors.during(() => meanMotionPx(stage, clip));
  const rows = [...work.rows, ...work.sweep];
  const pending = new Map<Row, Promise<Outcome>>();
  // A method's rows run together, so that it is made once.
  for (const method of new Set(rows.map((row) => row.method))) {
    for (const row of rows.filter((other) => other.method === method)) {
      await pool.untilFree();
      work.onProgress(row, pending.size / rows.length);
      const scorer = new RowScorer(pool, { ...scoring, ...changed, flip: work.flip && work.rows.includes(row) });
      const onImage: OnImage = (frame, image) => {
        const data = scaled ? image.data.map((value) => value / scaled.lights) : image.data;
        return scorer.add({ frame, image: { ...image, data }, references: referenceOf.get(frame) as Halves });
      };
      const rendered = errors.during(() => renderRow(work, row, onImage));
      const failed = (error: unknown): Outcome => ({ failure: { row: row.name, message: messageOf(error) } });
      pending.set(row, rendered.then((done) => score(row, scorer, done)).catch(failed));
      await Promise.allSettled([rendered]);
    }
  }

  const finish = async (): Promise<ScoredClip> => {
    const outcomes = await Promise.all(rows.flatMap((row) => pending.get(row) ?? []));
    const scored = outcomes.filter((outcome) => 'result' in outcome);
    const result = {
      name,
      motionPx,
      referencePsnr: referencePsnrOf((await noise).scored),
      referencePaths: references.tracedPaths,
      results: scored.map((outcome) => outcome.result),
      failures: outcomes.flatMap((outcome) => ('failure' in outcome ? outcome.failure : [])),
    };
    const rowPictures = scored.flatMap(({ result, pictures }) => (pictures ? [[result.row, pictures] as const] : []));
    return { result, pictures: { reference: await encodePictures({ shown }, crops), rows: new Map(rowPictures) } };
  };
  return { scored: awaitedLater(finish()) };
}

function changeOf({ clip }: PreparedClip, referenceOf: ReadonlyMap<number, Halves>): Pick<Scoring, 'changedPixels'> {
  const { changeFrame } = clip;
  if (!changeFrame) return {};
  const [before, after] = [changeFrame - 1, changeFrame].map((frame) => referenceOf.get(frame) as Halves);
  const pixels = changedPixels(before, after, clip);
  return pixels.length > 0 ? { changedPixels: pixels } : {};
}

async function renderRow({ stage, clip, playerOf }: ClipWork, row: Row, onImage: OnImage): Promise<Rendered> {
  const { requests, scored } = clip;
  if (row.source.type === 'frames') {
    await readFrames(row.source.folder, clip, onImage);
    return { cost: await statedCost(row.source.folder, clip) };
  }
  const player = await playerOf(row);
  const { view, hasHistory } = player;
  const adapts = view.settings.method === 'neural' && view.settings.sampling === 'adaptive';
  let counts: Promise<FloatImage> | undefined;
  const play: Player['play'] = (request) => {
    const played = player.play(request);
    const isLastScored = request.number === scored.at(-1);
    if (adapts && isLastScored) counts = awaitedLater(readImage(stage.device, view.frame.samples.counts));
    return played;
  };
  const isScored = new Set(scored);
  const { paths, pathsPerPixel, times } = await playFrames(
    stage.device,
    { ...player, play },
    {
      requests,
      // A flight is there to find a frame that blows up, wherever it comes.
      wanted: hasHistory && kindOf(clip.clip) === 'flight' ? [...requests.keys()] : scored,
      onImage: async (frame, pixels) => {
        const image = { ...pixels, name: `frame ${frame} of ${row.name}` };
        if (isScored.has(frame)) await onImage(frame, image);
        else linearValues(image, image.name);
      },
    },
  );
  return { cost: { paths, pathsPerPixel, gpuMs: times?.totalMs ?? null }, counts: await counts };
}
