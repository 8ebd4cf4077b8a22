import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { adapterName } from '../../gpu/device.ts';
import { sameSize } from '../../image/image.ts';
import { checkWritable, writeFileAtomically } from '../../node/atomic-file.ts';
import { createNodeDevice } from '../../node/device.ts';
import { fileError } from '../../node/file-error.ts';
import { GpuErrors } from '../../node/gpu-errors.ts';
import { packagePath } from '../../node/package-path.ts';
import { Renderer } from '../../pipeline/renderer.ts';
import { checkSettings, type RenderSettings, tierOf } from '../../pipeline/settings.ts';
import type { TaskOptions } from '../../scene/scene.ts';
import { htmlReport } from './html-report.ts';
import { type PreparedClip, prepareClips } from './prepare-clips.ts';
import { loadReferences } from './references.ts';
import { type ClipResult, type QualityReport, REPORT_FORMAT_VERSION } from './report.ts';
import { compileRow, frameFiles } from './row-frames.ts';
import { chooseRows, type Row, type RowChoice, sweepRows } from './rows.ts';
import { type ScoredClip, scoreClip } from './score-clip.ts';
import { ScoringPool } from './scoring-pool.ts';
import type { Stage } from './stage.ts';
import type { Suite } from './suite.ts';
import { markdownReport } from './tables.ts';

/** A few seconds on a large GPU, and about a minute on a small one. */
const PATHS_PER_CHECKPOINT = 2 ** 29;
/** Compiling a row also allocates its images, so large ones take turns. */
const PIXELS_COMPILED_AT_ONCE = 2_000_000;

export interface QualityOptions extends RowChoice {
  readonly dataFolder: string;
  readonly outputFolder: string;
  readonly cacheFolder: string;
  readonly seed: number;
  readonly tier: RenderSettings['tier'];
  readonly flip: boolean;
  readonly onProgress: NonNullable<TaskOptions['onProgress']>;
  readonly onWarning: (message: string) => void;
  readonly onClip: (clip: ClipResult) => void;
}

/** Runs a suite. The report's files are rewritten after each clip, so a run that is stopped keeps what it finished. */
export async function runSuite(suite: Suite, options: QualityOptions): Promise<QualityReport> {
  const { rows, hashes, leftOut } = await chooseRows(suite, options);
  const clips = await prepareClips(suite.clips, options.dataFolder);
  for (const { source } of rows)
    if (source.type === 'frames') for (const clip of clips) frameFiles(source.folder, clip);
  for (const folder of [options.outputFolder, options.cacheFolder]) await makeFolder(folder);
  if (leftOut.length > 0) options.onWarning(`Leaving out ${leftOut.join(', ')}: give the weights' folder with --oidn.`);
  const { version } = JSON.parse(await readFile(packagePath('package.json'), 'utf8'));

  const device = await createNodeDevice();
  const finished: ScoredClip[] = [];
  const report = (): QualityReport => ({
    formatVersion: REPORT_FORMAT_VERSION,
    version,
    adapter: adapterName(device),
    tier: tierOf(device, checkSettings({ tier: options.tier })),
    seed: options.seed,
    modelHashes: hashes,
    suite,
    rows: rows.map(({ name }) => name),
    clips: finished.map(({ result }) => result),
    seconds: performance.now() / 1000,
  });
  try {
    await runClips({ device, suite, rows, version, options }, clips, async (clip) => {
      finished.push(clip);
      await writeReport(options.outputFolder, report(), finished);
      options.onClip(clip.result);
    });
    return report();
  } finally {
    device.destroy();
  }
}

interface Run {
  readonly device: GPUDevice;
  readonly suite: Suite;
  readonly rows: readonly Row[];
  readonly version: string;
  readonly options: QualityOptions;
}

/** Compiling, the next scene's upload and the last clip's scoring hide behind the references, which take longest. */
async function runClips(
  run: Run,
  clips: readonly PreparedClip[],
  save: (clip: ScoredClip) => Promise<void>,
): Promise<void> {
  const { device, suite, rows, version, options } = run;
  const errors = new GpuErrors(device);
  const pool = new ScoringPool();
  let stage = await errors.during(() => createStage(run, clips[0]));
  let saveLast = async (): Promise<void> => {};
  for (const [index, clip] of clips.entries()) {
    const progress = (step: string, fraction: number): void =>
      options.onProgress({ step: `Clip ${index + 1} of ${clips.length}, ${clip.clip.name}: ${step}`, fraction });
    const next = clips.at(index + 1);
    const isFirstOfItsSize = clips.find(({ size }) => sameSize(size, clip.size)) === clip;
    stage.renderer.tracer.setEnvironment(clip.environment);
    const [references, nextStage] = await errors.during(() =>
      Promise.all([
        loadReferences(stage, clip, {
          folder: options.cacheFolder,
          version,
          pathsPerCheckpoint: PATHS_PER_CHECKPOINT,
          onProgress: (fraction) => progress('references', fraction),
        }),
        next && next.scene !== clip.scene ? createStage(run, next) : stage,
        compileRows(stage, clip, isFirstOfItsSize ? rows : []),
        saveLast(),
      ]),
    );
    const { finish } = await scoreClip({
      stage,
      clip,
      references,
      rows,
      sweep: sweepRows(rows, clip.clip.sweepSpp, suite),
      flip: options.flip,
      errors,
      pool,
      onProgress: (row, fraction) => progress(row.name, fraction),
    });
    saveLast = async () => save(await finish());
    if (nextStage !== stage) stage.renderer.dispose();
    stage = nextStage;
  }
  await saveLast();
}

async function createStage({ device, suite, options }: Run, { scene, environment }: PreparedClip): Promise<Stage> {
  const settings = {
    method: 'accumulate',
    size: { width: 1, height: 1 },
    bounces: suite.bounces,
    seed: options.seed,
    tier: options.tier,
  } as const;
  const renderer = await Renderer.create({ ...settings, device, scene, environment, editable: false });
  for (const warning of [...scene.warnings, ...renderer.tracer.warnings])
    options.onWarning(`${scene.name}: ${warning}`);
  return { device, renderer };
}

/** The networks' kernels depend on the size. A failure is reported when its row runs. */
async function compileRows(stage: Stage, clip: PreparedClip, rows: readonly Row[]): Promise<void> {
  const atOnce = Math.ceil(PIXELS_COMPILED_AT_ONCE / (clip.size.width * clip.size.height));
  for (let i = 0; i < rows.length; i += atOnce) {
    await Promise.allSettled(rows.slice(i, i + atOnce).map((row) => compileRow(stage, clip, row)));
  }
}

async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
    throw fileError('make the folder', folder, cause);
  });
  await checkWritable(join(folder, 'quality.json'));
}

async function writeReport(folder: string, report: QualityReport, clips: readonly ScoredClip[]): Promise<void> {
  const pictures = clips.map((clip) => clip.pictures);
  await writeFileAtomically(join(folder, 'quality.json'), `${JSON.stringify(report, null, 2)}\n`);
  await writeFileAtomically(join(folder, 'quality.md'), `${markdownReport(report)}\n`);
  await writeFileAtomically(join(folder, 'quality.html'), htmlReport(report, pictures));
}
