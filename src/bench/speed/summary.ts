// The figures that compare a measurement with another, or with the project's aim for it. All come from medians.
import type { Tier } from '../../gpu/device.ts';
import { formatSize, sameSize } from '../../image/image.ts';
import { paddedSize } from '../../inference/network.ts';
import { sum } from '../../metrics/spread.ts';
import type { Figure, Findings, FrameRow, NetworkRow } from './report.ts';

type All = Required<Findings>;

const MEBIBYTE = 2 ** 20;
const FULL_HD = '1920x1080';
/** The aims are for frames with this many bounces. */
const AIM_BOUNCES = 4;
const FRAME_MS: Readonly<Record<string, number>> = { '1280x720': 16.6, [FULL_HD]: 33 };
const UNTRACED_MS: Readonly<Record<string, number>> = {
  'fast in f16': 4,
  'small in f16': 10,
  'large in f16': 50,
  'large in matrix': 24,
};

export function summarise({ networks, tracers, frames, startup }: All): Figure[] {
  const of = (section: FrameRow['section']): FrameRow[] => frames.filter((row) => row.section === section);
  const measured = [
    ...engineFigures(networks),
    ...untracedFigures(of('presets')),
    ...tracerFigures(tracers),
    ...frameFigures(of('frames')),
    ...samplingFigures(of('methods')),
    ...memoryFigures([...of('presets'), ...of('minimal')]),
    ...growthFigures(of('sizes')),
    ...startup.map(({ scene, shaderCache, firstImageMs }) => ({
      name: `${scene}: first image, with the driver's shader cache ${shaderCache}`,
      value: firstImageMs.median / 1000,
      unit: 's',
      most: 2,
    })),
  ].filter(({ value }) => Number.isFinite(value) && value > 0);
  if (frames.length === 0) return measured;
  const value = sum(frames.map(({ allocations }) => allocations));
  return [...measured, { name: 'GPU allocations in all steady frames', value, unit: 'objects', most: 0 }];
}

export function teraflopPerSecond(flop: number, ms: number): number {
  return flop / ms / 1e9;
}

function engineFigures(networks: readonly NetworkRow[]): Figure[] {
  return [...new Set(networks.map(({ model }) => model))].flatMap((model) => {
    const rowsOf = (engine: NetworkRow['engine'], tier?: Tier): NetworkRow[] =>
      networks.filter((row) => row.model === model && row.engine === engine && (!tier || row.tier === tier));
    // The sampler and the denoiser together. An engine that ran only one of them is not compared.
    const msOf = (rows: NetworkRow[]): number =>
      rows.length === 2 ? sum(rows.map((row) => row.wallMs.median)) : Infinity;
    const [f16, f32] = [rowsOf('wgsl', 'f16'), rowsOf('wgsl', 'f32')];
    const [onnxMs, tfjsMs] = [msOf(rowsOf('onnxruntime-web')), msOf(rowsOf('tfjs'))];
    const ourRate = teraflopPerSecond(sum(f16.map(({ flop }) => flop)), msOf(f16));
    const oidnRate = Math.max(...rowsOf('oidn-web').map(({ flop, wallMs }) => teraflopPerSecond(flop, wallMs.median)));
    const [matrix] = rowsOf('wgsl', 'matrix').filter(({ network }) => network === 'denoiser');
    const atLeast = (least: number): Partial<Figure> => (model === 'fast' ? {} : { least });
    const hasMatrixAim =
      model === 'large' && matrix && sameSize(matrix.size, paddedSize({ width: 1920, height: 1080 }));
    return [
      { name: `${model}: speed in f16 over onnxruntime-web's`, value: onnxMs / msOf(f16), ...atLeast(3) },
      { name: `${model}: speed in f16 over tfjs's`, value: tfjsMs / msOf(f16), ...atLeast(3) },
      { name: `${model}: speed in f32 over tfjs's`, value: tfjsMs / msOf(f32), ...atLeast(2) },
      { name: `${model}: FLOP/s in f16 over oidn-web's best`, value: ourRate / oidnRate, ...atLeast(2) },
      ...(hasMatrixAim
        ? [{ name: 'large: the denoiser in matrix', value: matrix.wallMs.median, unit: 'ms', most: 12 }]
        : []),
    ];
  });
}

function tracerFigures(tracers: All['tracers']): Figure[] {
  return tracers
    .filter(({ tracer }) => tracer === 'steadylight')
    .map((ours) => {
      const peers = tracers.filter((row) => row.scene === ours.scene && row !== ours);
      const best = Math.max(...peers.map(({ pathsPerSecond }) => pathsPerSecond.median));
      return {
        name: `${ours.scene}: paths a second over three-gpu-pathtracer's best`,
        value: ours.pathsPerSecond.median / best,
        least: 2,
      };
    });
}

function untracedFigures(presets: readonly FrameRow[]): Figure[] {
  return presets.flatMap(({ model, tier, size, untracedMs }) => {
    const most = formatSize(size) === FULL_HD ? UNTRACED_MS[`${model} in ${tier}`] : undefined;
    if (most === undefined || !untracedMs) return [];
    return [{ name: `${model}: all but tracing, in ${tier}`, value: untracedMs.median, unit: 'ms', most }];
  });
}

/** The slowest scene for each size and number of bounces, and the most CPU time of them all. */
function frameFigures(rows: readonly FrameRow[]): Figure[] {
  const settingsOf = ({ size, bounces }: FrameRow): string => `${formatSize(size)}, ${bounces} bounces`;
  const worst = (some: readonly FrameRow[], key: 'wallMs' | 'cpuMs'): FrameRow =>
    some.reduce((a, b) => (b[key].median > a[key].median ? b : a));
  const slowest = [...new Set(rows.map(settingsOf))].map((settings): Figure => {
    const scenes = rows.filter((row) => settingsOf(row) === settings);
    const { scene, model, size, bounces, wallMs } = worst(scenes, 'wallMs');
    const most = model === 'fast' && bounces === AIM_BOUNCES ? FRAME_MS[formatSize(size)] : undefined;
    const name = `${settings}: a frame of the slowest of ${scenes.length} scenes, ${scene}`;
    return { name, value: wallMs.median, unit: 'ms', most };
  });
  if (rows.length === 0) return slowest;
  const busiest = worst(rows, 'cpuMs');
  const name = `CPU time of a frame, at its most: ${busiest.scene}, ${settingsOf(busiest)}`;
  return [...slowest, { name, value: busiest.cpuMs.median, unit: 'ms', most: 1 }];
}

/** With raised limits, f32 spends memory to save time. */
function memoryFigures(rows: readonly FrameRow[]): Figure[] {
  return rows
    .filter(({ method, model, size }) => method === 'neural' && model === 'fast' && formatSize(size) === FULL_HD)
    .filter(({ section, tier }) => section === 'minimal' || tier === 'f16')
    .map(({ section, tier, viewBytes }) => ({
      name: `fast: memory beside the scene, in ${tier}${section === 'minimal' ? ' within default limits' : ''}`,
      value: viewBytes / MEBIBYTE,
      unit: 'MiB',
      most: 512,
    }));
}

/** Of all the stages whose names begin so. */
export function stageMs({ stages }: FrameRow, prefix: string): number {
  return sum(stages.filter(({ name }) => name.startsWith(prefix)).map(({ gpuMs }) => gpuMs.median));
}

function samplingFigures(methods: readonly FrameRow[]): Figure[] {
  const [adaptive, uniform] = ['adaptive', 'uniform'].map((sampling) =>
    methods.find((row) => row.method === 'neural' && row.sampling === sampling),
  );
  if (!adaptive || !uniform) return [];
  const value = stageMs(adaptive, 'trace') / stageMs(uniform, 'trace');
  return [{ name: `${adaptive.scene}: time to trace an adaptive map over a uniform one`, value }];
}

/** The worst step from one size to the next larger. At 1 or below, the cost grows no faster than the pixels. */
function growthFigures(rows: readonly FrameRow[]): Figure[] {
  const pixels = ({ size }: FrameRow): number => size.width * size.height;
  const sorted = rows.toSorted((a, b) => pixels(a) - pixels(b));
  if (sorted.length < 2) return [];
  const range = `${formatSize(sorted[0].size)} to ${formatSize(sorted[sorted.length - 1].size)}`;
  const worst = (cost: (row: FrameRow) => number): number =>
    Math.max(...sorted.slice(1).map((row, i) => cost(row) / pixels(row) / (cost(sorted[i]) / pixels(sorted[i]))));
  return [
    {
      name: `${range}: worst growth of time over that of the pixels`,
      value: worst((row) => row.wallMs.median),
      most: 1,
    },
    { name: `${range}: worst growth of memory over that of the pixels`, value: worst((row) => row.viewBytes), most: 1 },
  ];
}
