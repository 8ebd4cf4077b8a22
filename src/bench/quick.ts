import { adapterName, type Tier } from '../gpu/device.ts';
import type { Resources } from '../gpu/resources.ts';
import { formatSize, type Size } from '../image/image.ts';
import { fetchModelFile } from '../model/load-model.ts';
import { type ModelFile, parseModel } from '../model/model.ts';
import { checkRange, withDefaults } from '../options.ts';
import { Renderer } from '../pipeline/renderer.ts';
import { checkSettings, DEFAULT_SETTINGS, type RenderSettings, scaledSize } from '../pipeline/settings.ts';
import { awaitedLater } from '../promises.ts';
import { BUILTIN_SCENES, DEFAULT_SCENE } from '../scene/builtin/index.ts';
import { defaultViewpoint, orbit } from '../scene/camera.ts';
import { poseScene } from '../scene/pose.ts';
import type { TaskOptions } from '../scene/scene.ts';
import { fixed, type Table } from './markdown.ts';
import type { Window } from './portable/images.ts';
import { modelHashes } from './portable/model-hashes.ts';
import { type ClipFrame, type Played, type Playlist, playFrames, viewPlayer } from './portable/play-frames.ts';
import { passSppFor, pixelsOf, ReferenceTracer } from './portable/reference-tracer.ts';
import { scoped } from './portable/scoped.ts';
import {
  type FrameToScore,
  type Halves,
  halvesToScore,
  qualityOf,
  referencePsnrOf,
  scoreFrames,
} from './portable/score-frames.ts';
import { HALF_SEEDS } from './portable/seeds.ts';

export interface QuickOptions extends TaskOptions {
  readonly device: GPUDevice;
  /** A preset's name or a folder's URL, as for `loadModel`. */
  readonly model?: string;
  /** Halved, up to three times, on a GPU that would take too long. */
  readonly size?: Size;
  readonly tier?: RenderSettings['tier'];
  /** About how long the GPU works. Compiling comes on top. */
  readonly seconds?: number;
}

interface QuickRow {
  readonly row: string;
  /** The median on the GPU, tracing included; without timestamps, the mean by the wall clock. */
  readonly frameMs: number;
  readonly stagesMs: Readonly<Record<string, number>> | null;
  readonly psnr: number | null;
  readonly tpsnr: number | null;
  readonly pathsPerPixel: number;
}

export interface QuickReport {
  readonly formatVersion: 1;
  readonly adapter: string;
  readonly tier: Tier;
  readonly modelHashes: Readonly<Record<string, string>>;
  readonly scene: string;
  readonly spp: number;
  readonly size: Size;
  /** Where the frames are scored. */
  readonly windows: readonly Window[];
  /** In each half. */
  readonly referenceSpp: number;
  readonly referencePsnr: number | null;
  readonly rows: readonly QuickRow[];
  readonly seconds: number;
}

const DEFAULTS = { model: 'fast', size: DEFAULT_SETTINGS.size, tier: DEFAULT_SETTINGS.tier, seconds: 20 };
const FRAMES = 17;
const SCORED = [15, 16];
const ORBIT_RADIANS_A_FRAME = 0.005;
/** Four rows take about as long as this many frames of `raw`, the networks included. */
const RAW_FRAMES_IN_ALL_ROWS = 100;
/** Of the time. Each row also plays for a while before it is timed, since compiling lets the GPU's clock fall. */
const SHARES = { rows: 0.4, warmUp: 0.05, references: 0.4 };
const SMALLEST_SCALE = 1 / 8;
const LEAST_WINDOW_SIDE = 16;
const REFERENCE_SPP = { min: 32, max: 4096 };
/** Short, so that the page stays responsive and an abort is soon heard. */
const PASS_MS = 20;

interface Run {
  readonly resources: Resources;
  readonly renderer: Renderer;
  readonly requests: readonly ClipFrame[];
  readonly signal?: AbortSignal;
  /** Throws if the run was aborted. */
  progress(step: string, fraction: number): void;
}

/** Times and scores `raw`, `taa`, `svgf` and a model on a short clip, as `bench quality` does. It runs in a browser. */
export async function runQuickBenchmark(options: QuickOptions): Promise<QuickReport> {
  const start = performance.now();
  const { device, signal, onProgress, ...given } = options;
  const { model: modelName, seconds, ...asked } = withDefaults(DEFAULTS, given);
  checkRange('seconds', seconds, 0.1, 600);
  const { size: fullSize, tier, spp } = checkSettings(asked);
  const progress: Run['progress'] = (step, fraction) => {
    signal?.throwIfAborted();
    onProgress?.({ step, fraction });
  };
  progress('Loading', 0);
  const readFile = (file: ModelFile): Promise<Uint8Array> => fetchModelFile(modelName, file, signal);
  const [scene, model, hashes] = await Promise.all([
    BUILTIN_SCENES[DEFAULT_SCENE](),
    parseModel(modelName, readFile),
    modelHashes(modelName, readFile),
  ]);
  const viewpoint = defaultViewpoint(scene, poseScene(scene), fullSize.width / fullSize.height);
  const requests = Array.from({ length: FRAMES }, (_, number) => ({
    camera: orbit(viewpoint, (number + 1 - FRAMES) * ORBIT_RADIANS_A_FRAME).camera,
    number,
  }));
  return scoped(device, async (resources) => {
    const settings = { method: 'accumulate', size: { width: 1, height: 1 }, tier } as const;
    const renderer = await Renderer.create({ ...settings, device, scene, editable: false, signal });
    resources.own({ destroy: () => renderer.dispose() });
    const run = { resources, renderer, requests, signal, progress };
    const { size, rawMs } = await chooseSize(run, fullSize, SHARES.rows * 1000 * seconds);
    const windows = windowsIn(size);
    const referenceMs = SHARES.references * 1000 * seconds;
    const pathsPerMs = (spp * size.width * size.height) / rawMs;
    const { references, referenceSpp } = await traceReferences(run, size, pathsPerMs, referenceMs);

    const scoring = { windows, exposureEv: 0, flip: false };
    const methods: [string, Partial<RenderSettings>][] = [
      ['raw', {}],
      ['taa', { method: 'taa' }],
      ['svgf', { method: 'svgf' }],
      [modelName, { method: 'neural', model }],
    ];
    const rows: QuickRow[] = [];
    for (const [row, changes] of methods) {
      progress(`Rendering ${row}`, 0.6 + (0.4 * rows.length) / methods.length);
      const frames: FrameToScore[] = [];
      const played = await play(run, { size, ...changes }, SHARES.warmUp * 1000 * seconds, (frame, image) => {
        const name = `frame ${frame} of ${row}`;
        frames.push({ frame, image: { ...image, name }, references: references[frames.length] });
      });
      const { psnr, tpsnr } = qualityOf(scoreFrames(frames, scoring));
      const { times, pathsPerPixel } = played;
      rows.push({ row, frameMs: frameMsOf(played), stagesMs: times?.stagesMs ?? null, psnr, tpsnr, pathsPerPixel });
    }
    progress('Done', 1);
    return {
      formatVersion: 1,
      adapter: adapterName(device),
      tier: renderer.tier,
      modelHashes: hashes,
      scene: DEFAULT_SCENE,
      spp,
      size,
      windows,
      referenceSpp,
      referencePsnr: referencePsnrOf(scoreFrames(halvesToScore(references), scoring)),
      rows,
      seconds: (performance.now() - start) / 1000,
    };
  });
}

export function quickTable({ scene, size, spp, adapter, tier, rows }: QuickReport): Table {
  return {
    title: `${scene} at ${formatSize(size)} and ${spp} spp, on ${adapter} (${tier}).`,
    header: ['Row', 'ms a frame', 'psnr', 'tpsnr'],
    rows: rows.map(({ row, frameMs, psnr, tpsnr }) => [row, ...[frameMs, psnr, tpsnr].map((value) => fixed(value, 2))]),
  };
}

async function play(
  { resources, renderer, requests, signal }: Run,
  changes: Partial<RenderSettings>,
  warmUpMs: number,
  onImage: Playlist['onImage'],
): Promise<Played> {
  const view = await renderer.createView(changes);
  try {
    const player = viewPlayer(view, view.settings.method !== 'accumulate');
    for (const end = performance.now() + warmUpMs; performance.now() < end;) {
      await playFrames(resources.device, player, { requests: requests.slice(0, 3), wanted: [0], onImage() {}, signal });
    }
    return await playFrames(resources.device, player, { requests, wanted: SCORED, onImage, signal });
  } finally {
    view.dispose();
  }
}

function frameMsOf({ times, meanFrameMs }: Played): number {
  return times?.totalMs ?? meanFrameMs;
}

/** Doubles the size while the rows would still fit, so that a slow GPU is never given a long frame. */
async function chooseSize(run: Run, fullSize: Size, budgetMs: number): Promise<{ size: Size; rawMs: number }> {
  for (let scale = SMALLEST_SCALE; ; scale *= 2) {
    run.progress('Measuring the GPU', 0.1);
    const size = scaledSize(fullSize, scale);
    const rawMs = frameMsOf(await play(run, { size }, 0, () => {}));
    if (scale === 1 || 4 * rawMs * RAW_FRAMES_IN_ALL_ROWS > budgetMs) return { size, rawMs };
  }
}

/** Six squares across the image, about a twentieth of it in all. */
function windowsIn({ width, height }: Size): Window[] {
  const shortest = Math.min(width, height);
  const side = Math.min(shortest, Math.max(LEAST_WINDOW_SIDE, Math.ceil(shortest / 8)));
  const start = (share: number, extent: number): number => Math.floor(share * (extent - side));
  return [0.4, 0.7].flatMap((y) =>
    [0.25, 0.5, 0.75].map((x): Window => [start(x, width), start(y, height), side, side]),
  );
}

async function traceReferences(
  { resources, renderer, requests, progress }: Run,
  size: Size,
  pathsPerMs: number,
  budgetMs: number,
): Promise<{ references: Halves[]; referenceSpp: number }> {
  const area = { size, windows: windowsIn(size) };
  const pixels = pixelsOf(area);
  const halves = SCORED.length * HALF_SEEDS.length;
  const affordable = passSppFor(pixels * halves, pathsPerMs * budgetMs);
  const spp = Math.min(Math.max(affordable, REFERENCE_SPP.min), REFERENCE_SPP.max);
  const part = { spp, passSpp: passSppFor(pixels, pathsPerMs * PASS_MS), firstPass: 0 };
  const tracer = await ReferenceTracer.create(resources, renderer, area);
  const pending: Promise<Halves[number]>[] = [];
  const onPass = (doneSpp: number): void =>
    progress('Tracing references', 0.1 + (0.5 * (pending.length + doneSpp / spp)) / halves);
  for (const frame of SCORED) {
    for (const seed of HALF_SEEDS) {
      pending.push(awaitedLater((await tracer.submit(requests[frame], { ...part, seed, onPass })).image));
    }
  }
  const images = await Promise.all(pending);
  return { references: SCORED.map((_, i): Halves => [images[2 * i], images[2 * i + 1]]), referenceSpp: spp };
}
