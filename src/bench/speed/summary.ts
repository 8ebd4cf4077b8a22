// The figures that compare one measurement with another. All come from medians.
import type { Tier } from '../../gpu/device.ts';
import { formatSize } from '../../image/image.ts';
import { sum } from '../../metrics/spread.ts';
import type { Figure, Findings, FrameRow, NetworkRow } from './report.ts';

type All = Required<Findings>;

export function summarise({ networks, tracers, frames }: All): Figure[] {
  const of = (section: FrameRow['section']): FrameRow[] => frames.filter((row) => row.section === section);
  return [
    ...engineFigures(networks),
    ...tracerFigures(tracers),
    ...samplingFigures(of('methods')),
    ...growthFigures(of('sizes')),
  ].filter(({ value }) => Number.isFinite(value) && value > 0);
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
    return [
      { name: `${model}: speed in f16 over onnxruntime-web's`, value: onnxMs / msOf(f16) },
      { name: `${model}: speed in f16 over tfjs's`, value: tfjsMs / msOf(f16) },
      { name: `${model}: speed in f32 over tfjs's`, value: tfjsMs / msOf(f32) },
      { name: `${model}: FLOP/s in f16 over oidn-web's best`, value: ourRate / oidnRate },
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
      };
    });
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
    { name: `${range}: worst growth of time over that of the pixels`, value: worst((row) => row.wallMs.median) },
    { name: `${range}: worst growth of memory over that of the pixels`, value: worst((row) => row.viewBytes) },
  ];
}
