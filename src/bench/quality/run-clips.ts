import { Resources } from '../../gpu/resources.ts';
import { formatSize } from '../../image/image.ts';
import { GpuErrors } from '../../node/gpu-errors.ts';
import { awaitedLater } from '../../promises.ts';
import type { TaskOptions } from '../../scene/scene.ts';
import type { Player } from '../portable/play-frames.ts';
import { Pacer } from '../speed/pacer.ts';
import type { Phases } from './phases.ts';
import { Players } from './players.ts';
import type { PreparedClip } from './prepare-clips.ts';
import { loadReferences, type References } from './references.ts';
import { type Row, rowsOfClip, sweepRows } from './rows.ts';
import { type ScoredClip, scoreClip } from './score-clip.ts';
import { ScoringPool } from './scoring-pool.ts';
import { type Stage, type StageOptions, Stages } from './stage.ts';
import type { Suite } from './suite.ts';

/** A few seconds on a large GPU, and about a minute on a small one. */
const PATHS_PER_CHECKPOINT = 2 ** 29;
const WARM_UP_SECONDS = 0.75;
/** Past this share of the run, the GPU is shared or throttled, and waiting for its full clock is in vain. */
const MAX_SHARE_OF_WAITING = 0.05;

export interface RunOptions extends Omit<StageOptions, 'bounces'> {
  readonly cacheFolder: string;
  readonly flip: boolean;
  readonly onProgress: NonNullable<TaskOptions['onProgress']>;
}

export interface Run {
  readonly device: GPUDevice;
  readonly suite: Suite;
  readonly clips: readonly PreparedClip[];
  readonly rows: readonly Row[];
  readonly version: string;
  readonly options: RunOptions;
  readonly phases: Phases;
  /** Gets the clips in order, one at a time. */
  readonly save: (clip: ScoredClip) => Promise<void>;
}

/**
 * Shaders compile in the background, in the order that they are needed. While a clip's rows wait for theirs, the GPU
 * traces later clips' references. Scoring and saving hide behind the next clip.
 */
export async function runClips(run: Run): Promise<void> {
  const { device, suite, clips, options, phases } = run;
  const resources = new Resources(device);
  const errors = new GpuErrors(device);
  const stages = new Stages(device, { ...options, bounces: suite.bounces });
  const players = new Players(resources);
  const pool = new ScoringPool();
  const progress = (index: number, step: string, fraction: number): void =>
    options.onProgress({ step: `Clip ${index + 1} of ${clips.length}, ${clips[index].clip.name}: ${step}`, fraction });
  const loadSceneAfter = (index: number): void => {
    const next = clips.slice(index).find(({ scene }) => scene !== clips[index].scene);
    if (next) void stages.load(next);
  };
  const tracedPaths: number[] = [];
  const referencesOf = async (index: number): Promise<References> => {
    const clip = clips[index].unscaled ?? clips[index];
    phases.enter('compiling');
    const stage = await stages.enter(clip);
    phases.enter('references');
    loadSceneAfter(index);
    const references = await loadReferences(stage, clip, {
      folder: options.cacheFolder,
      version: run.version,
      pathsPerCheckpoint: PATHS_PER_CHECKPOINT,
      onProgress: (fraction) => progress(index, 'references', fraction),
    });
    tracedPaths[index] = (tracedPaths[index] ?? 0) + references.tracedPaths;
    return { ...references, tracedPaths: tracedPaths[index] };
  };

  let saved = Promise.resolve();
  try {
    phases.enter('compiling');
    const [pacer, host] = await errors.during(async () => {
      const warmUpSeconds = device.adapterInfo.isFallbackAdapter ? 0 : WARM_UP_SECONDS;
      const [host, pacer] = await Promise.all([stages.load(clips[0]), Pacer.create(resources, warmUpSeconds)]);
      // It times by the wall clock, so the main thread must have nothing else to do.
      await pacer.warmUp();
      return [pacer, host] as const;
    });
    loadSceneAfter(0);
    const compiled = compileAhead(run, stages, players, host);
    const playerOf = async (stage: Stage, { size }: PreparedClip, row: Row): Promise<Player> => {
      if (pacer.pacing.waitedMs < MAX_SHARE_OF_WAITING * performance.now()) pacer.resume();
      return players.get(stage, size, row).finally(() => pacer.pauseForTiming());
    };
    for (const [index, clip] of clips.entries()) {
      const [stage, references] = await errors.during(async () => {
        // They are read back from the cache when their turn comes.
        while (!compiled[index].isDone && stages.hasRoom && tracedPaths.length < clips.length) {
          await referencesOf(tracedPaths.length);
        }
        const references = await referencesOf(index);
        phases.enter('compiling');
        progress(index, 'compiling', 0);
        await compiled[index].done;
        return [await stages.enter(clip), references] as const;
      });
      phases.enter('rows');
      const rows = rowsOfClip(run.rows, clip.clip, suite);
      const { scored } = await scoreClip({
        stage,
        clip,
        references,
        rows,
        sweep: sweepRows(rows, clip.clip.sweepSpp, suite),
        flip: options.flip,
        errors,
        pool,
        playerOf: (row) => playerOf(stage, clip, row),
        onProgress: (row, fraction) => progress(index, row.name, fraction),
      });
      phases.enter('scoring');
      await saved;
      saved = awaitedLater(scored.then(run.save));
      await stages.keepOnly([clips[0], ...clips.slice(index + 1)]);
    }
    await saved;
  } finally {
    await Promise.allSettled([saved]);
    await pool.dispose();
    resources.dispose();
  }
}

/** For each clip, the compiling of its tracer and rows, after the earlier clips'. A row fails when it runs. */
function compileAhead(
  { suite, clips, rows }: Run,
  stages: Stages,
  players: Players,
  host: Stage,
): { done: Promise<unknown>; isDone: boolean }[] {
  const seen = new Set<string>();
  let last: Promise<unknown> = Promise.resolve();
  return clips.map((prepared) => {
    const { clip, size } = prepared;
    // The networks' kernels depend on the size.
    const queue = rowsOfClip(rows, clip, suite).filter(({ method, source }) => {
      const key = `${method} ${formatSize(size)}`;
      return source.type !== 'frames' && !seen.has(key) && seen.add(key);
    });
    // Compiling a row also allocates its images, so only two are made at a time.
    const lane = async (): Promise<void> => {
      for (let row = queue.shift(); row; row = queue.shift()) await players.compile(host, size, row).catch(() => {});
    };
    const work = async (): Promise<void> => {
      await Promise.allSettled([stages.hasRoom && stages.load(prepared), lane(), lane()]);
      state.isDone = true;
    };
    last = last.then(work);
    const state = { done: last, isDone: false };
    return state;
  });
}
