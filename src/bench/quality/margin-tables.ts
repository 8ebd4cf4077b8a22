import { fixed, type Table, type Tables } from '../markdown.ts';
import { meanOf } from '../portable/score-frames.ts';
import { headlineClips } from './clip-kind.ts';
import { type ClipResult, type QualityReport, resultOf } from './report.ts';

type Value = number | null | undefined;
type Pair = readonly [row: string, rival: string];

const DECIBEL_SCORES = ['psnr', 'tpsnr'] as const;

/** Figure 7 of Hasselgren et al. 2020, read off its two clips' curves: psnr in dB. */
const PAPER_STEPS: readonly (readonly [row: string, step: string, paper?: readonly [number, number]])[] = [
  ['direct', 'Direct prediction', [25.3, 26.6]],
  ['kernels', '+ kernels', [26.2, 27.4]],
  ['history', '+ history', [26.9, 28.1]],
  ['adaptive', '+ adaptive', [28.2, 28.7]],
  ['history@8', 'Uniform 8 spp', [28.7, 29.9]],
  ['dasr', 'DASR'],
  ['rae', 'RAE'],
];

export function signed(value: Value): string {
  return (value !== null && value !== undefined && value >= 0 ? '+' : '') + fixed(value, 2);
}

export function difference(a: Value, b: Value): number | null {
  return typeof a === 'number' && typeof b === 'number' ? a - b : null;
}

/** The names of the models that ran. */
export function modelsOf({ modelHashes }: QualityReport): string[] {
  return Object.keys(modelHashes).flatMap((file) => /^(.*)\/denoiser\.onnx$/.exec(file)?.[1] ?? []);
}

export function nonEmpty(tables: Tables): Tables {
  return Object.fromEntries(Object.entries(tables).filter(([, { rows }]) => rows.length > 0));
}

/** The tables that set rows against each other. */
export function marginTables(report: QualityReport): Tables {
  const { spp } = report.suite;
  const table = (title: string, pairsOf: (model: string) => Pair[]): Table =>
    marginTable(report, title, modelsOf(report).flatMap(pairsOf));
  return nonEmpty({
    margins: table('The models against their rivals', (model) => [
      [model, 'oidn-base'],
      [model, 'svgf'],
    ]),
    adaptive: table('What adaptive sampling gains', (model) => [
      [model, `${model}-uniform`],
      [model, `${model}-uniform@${2 * spp}`],
      [`${model}@${spp / 2}`, 'oidn-base'],
    ]),
    tiers: table(`The tiers against f32; a row with none named ran in ${report.tier}`, (model) =>
      [model, `${model}:f16`, `${model}:matrix`].map((row) => [row, `${model}:f32`]),
    ),
    luminance: luminanceTable(report),
    ablation: ablationTable(report),
  });
}

function marginTable(report: QualityReport, title: string, pairs: readonly Pair[]): Table {
  const headline = headlineClips(report);
  const rows = pairs
    .filter((pair) => pair.every((row) => report.rows.includes(row)))
    .map(([row, rival]) => {
      const marginIn = (clip: ClipResult, score: 'psnr' | 'tpsnr'): number | null =>
        difference(resultOf(clip, row)?.[score], resultOf(clip, rival)?.[score]);
      const means = DECIBEL_SCORES.map((score) => signed(meanOf(headline.map((clip) => marginIn(clip, score)))));
      const least = (clips: readonly ClipResult[], score: 'psnr' | 'tpsnr'): string =>
        extreme(clips, (clip) => marginIn(clip, score), Math.min, signed);
      const leasts = DECIBEL_SCORES.map((score) => least(headline, score));
      return [row, rival, means.join(' / '), ...leasts, least(report.clips, 'psnr')];
    });
  const note = 'in dB. The last column is over all clips, and the others over those of the first table.';
  const header = ['Row', 'Minus', 'psnr / tpsnr', 'Least psnr', 'Least tpsnr', 'Least psnr anywhere'];
  return { title: `${title}, ${note}`, header, rows };
}

/** The least or greatest value that the clips have, with its clip's name. */
function extreme(
  clips: readonly ClipResult[],
  valueIn: (clip: ClipResult) => Value,
  pick: typeof Math.min,
  format: (value: number) => string,
): string {
  const best = pick(...clips.flatMap((clip) => valueIn(clip) ?? []));
  const clip = clips.find((candidate) => valueIn(candidate) === best);
  return clip ? `${format(best)} (${clip.name})` : '-';
}

function luminanceTable(report: QualityReport): Table {
  const percent = (ratio: number): string => `${fixed(100 * ratio, 1)}%`;
  const rows = modelsOf(report)
    .filter((model) => report.rows.includes(model))
    .map((row) => [
      row,
      ...[Math.min, Math.max].map((pick) =>
        extreme(report.clips, (clip) => resultOf(clip, row)?.luminanceRatio, pick, percent),
      ),
    ]);
  return { title: "Mean luminance over the reference's, over all clips.", header: ['Row', 'Lowest', 'Highest'], rows };
}

function ablationTable(report: QualityReport): Table {
  const clips = headlineClips(report);
  const mean = (row: string, measure: 'psnr' | 'tpsnr' | 'pathsPerPixel'): number | null =>
    meanOf(clips.map((clip) => resultOf(clip, row)?.[measure]));
  const paperBase = meanOf(PAPER_STEPS[0][2] ?? []);
  const rows = PAPER_STEPS.filter(([row]) => report.rows.includes(row)).map(([row, step, paper]) => [
    step,
    row,
    fixed(mean(row, 'pathsPerPixel'), 2),
    DECIBEL_SCORES.map((score) => fixed(mean(row, score), 2)).join(' / '),
    DECIBEL_SCORES.map((score) => signed(difference(mean(row, score), mean('direct', score)))).join(' / '),
    paper?.map((psnr) => fixed(psnr, 1)).join(', ') ?? '-',
    signed(difference(meanOf(paper ?? []), paperBase)),
  ]);
  const title =
    `The paper's steps on ${clips.map(({ name }) => name).join(', ')}, beside the psnr of its own two clips, as read ` +
    'off its Figure 7. The scenes differ, so compare the gains over direct prediction.';
  const header = ['Step', 'Row', 'Paths a pixel', 'psnr / tpsnr', 'Gain', "The paper's psnr", "The paper's gain"];
  return { title, header, rows };
}
