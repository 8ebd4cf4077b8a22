import { SteadylightError } from '../../error.ts';
import { escapeMarkdown, fixed, markdownTable, type Table, type Tables } from '../markdown.ts';
import { meanOf } from '../portable/score-frames.ts';
import { headlineClips } from './clip-kind.ts';
import { marginTables } from './margin-tables.ts';
import { type ClipResult, type QualityReport, REPORT_FORMAT_VERSION, type RowResult, resultOf } from './report.ts';
import { stabilityTables } from './stability-tables.ts';
import { scoredFrames } from './suite.ts';
import { pointAtTime, type Sweep, type SweepPoint, sweepOf } from './sweep.ts';

type Measure = Exclude<keyof RowResult, 'row' | 'method' | 'frames'>;

const decibelPair = (point?: Pick<SweepPoint, 'psnr' | 'tpsnr'>): string =>
  point ? `${fixed(point.psnr, 2)} / ${fixed(point.tpsnr, 2)}` : '-';

const COLUMNS: readonly (readonly [title: string, measure: Measure, format: (value: number) => string])[] = [
  ['Paths a pixel', 'pathsPerPixel', (value) => fixed(value, 2)],
  ['psnr', 'psnr', (value) => fixed(value, 2)],
  ['tpsnr', 'tpsnr', (value) => fixed(value, 2)],
  ['relMse', 'relMse', (value) => value.toPrecision(3)],
  ['flip', 'flip', (value) => fixed(value, 4)],
  ['Luminance', 'luminanceRatio', (value) => `${fixed(100 * value, 1)}%`],
  ['GPU ms', 'gpuMs', (value) => fixed(value, 2)],
];

/** The tables that sum up a run. Each is there only if the run has the clips and rows that it needs. */
export function summaryTables(report: QualityReport): Tables {
  const { suite, clips, rows, adapter, tier } = report;
  const sweep = sweepOf(report);
  const chosen = headlineClips(report);
  const which = chosen.length < clips.length ? ' in plain motion' : '';
  const over = chosen.length === 1 ? `the clip ${chosen[0].name}` : `mean of ${chosen.length} clips${which}`;
  const perClip = clips.map((clip) => [clip.name, ...rows.map((row) => decibelPair(resultOf(clip, row)))]);
  return {
    'equal-paths': scoreTable(
      `Equal paths, ${suite.spp} spp unless marked @: ${over}, on ${adapter} (${tier}).`,
      rows,
      chosen,
    ),
    ...(sweep.curves.size > 0 && { 'equal-time': equalTimeTable(sweep, suite.spp), spp: sppTable(sweep) }),
    clips: { title: 'Each clip, as psnr / tpsnr.', header: ['Clip', ...rows], rows: perClip },
    ...marginTables(report),
    ...stabilityTables(report),
    references: referenceTable(report),
  };
}

export function clipTable(clip: ClipResult, rows: readonly string[]): Table {
  return scoreTable(`The clip ${clip.name}.`, rows, [clip]);
}

/** All tables, by the names that the docs' markers use. */
export function qualityTables(report: QualityReport): Tables {
  if (report.formatVersion !== REPORT_FORMAT_VERSION) {
    const found = `The result has format ${report.formatVersion}, and this release reads ${REPORT_FORMAT_VERSION}`;
    throw new SteadylightError('unsupported', `${found}. Run the benchmark again.`);
  }
  const perClip = report.clips.map((clip) => [`clip-${clip.name}`, clipTable(clip, report.rows)]);
  return { ...summaryTables(report), ...Object.fromEntries(perClip), run: runTable(report) };
}

export function runTable(report: QualityReport): Table {
  const { version, adapter, tier, seed, suite, seconds, phaseSeconds = {}, modelHashes } = report;
  const phases = Object.entries(phaseSeconds).map(([phase, spent]) => [`Seconds: ${phase}`, fixed(spent, 1)]);
  const facts = { Steadylight: version, Adapter: adapter, Tier: tier, Seed: seed, Bounces: suite.bounces };
  const hashes = Object.entries(modelHashes).map(([file, hash]) => [`SHA-256 of ${file}`, hash.slice(0, 16)]);
  const rows = [...Object.entries(facts), ['Seconds', fixed(seconds, 0)], ...phases, ...hashes].map((row) =>
    row.map(String),
  );
  return { title: 'The run.', header: ['What', 'Value'], rows };
}

/** What a reader must know before trusting the tables. */
export function problemsOf({ suite, clips }: QualityReport): string[] {
  const failures = clips.flatMap(({ name, failures }) =>
    failures.map(({ row, message }) => `The row ${row} failed on the clip ${name}: ${message}`),
  );
  const missing = suite.clips.slice(clips.length).map(({ name }) => name);
  return missing.length > 0 ? [...failures, `The run has not finished ${missing.join(', ')}.`] : failures;
}

export const SCORING_NOTE =
  'Each reference is two independent halves a and b, and squared errors are (x - a)(x - b), which cancels their ' +
  "noise. A dash is a score that is missing, or that the references' noise swamps.";

export function markdownReport(report: QualityReport): string {
  const notes = [SCORING_NOTE, ...problemsOf(report)].map(escapeMarkdown);
  const tables = Object.values(qualityTables(report)).map(markdownTable);
  return [`# Image quality: ${escapeMarkdown(report.suite.name)}`, ...notes, ...tables].join('\n\n');
}

function scoreTable(title: string, rows: readonly string[], clips: readonly ClipResult[]): Table {
  const cellsOf = (row: string): string[] =>
    COLUMNS.map(([, measure, format]) => {
      const mean = meanOf(clips.map((clip) => resultOf(clip, row)?.[measure]));
      return mean === null ? '-' : format(mean);
    });
  const ran = rows.filter((row) =>
    clips.some(({ results, failures }) => [...results, ...failures].some((outcome) => outcome.row === row)),
  );
  return { title, header: ['Row', ...COLUMNS.map(([name]) => name)], rows: ran.map((row) => [row, ...cellsOf(row)]) };
}

function namesOf({ clips }: Sweep): string {
  return clips.map(({ name }) => name).join(', ');
}

function equalTimeTable(sweep: Sweep, spp: number): Table {
  const { curves } = sweep;
  const pacer = curves.has('fast') ? 'fast' : [...curves.keys()][0];
  const gpuMs = curves.get(pacer)?.find((point) => point.spp === spp)?.gpuMs ?? undefined;
  const rows = [...curves].map(([method, curve]) => {
    const point = gpuMs === undefined ? undefined : pointAtTime(curve, gpuMs);
    return [method, ...[point?.spp, point?.psnr, point?.tpsnr].map((value) => fixed(value, 2))];
  });
  const time = `the ${fixed(gpuMs, 2)} ms a frame of ${pacer} at ${spp} spp`;
  const note = 'Interpolated between measured counts; a dash lies outside them.';
  const title = `Equal time: ${time}, on ${namesOf(sweep)}. ${note}`;
  return { title, header: ['Row', 'spp', 'psnr', 'tpsnr'], rows };
}

function sppTable(sweep: Sweep): Table {
  const counts = [...new Set([...sweep.curves.values()].flat().map(({ spp }) => spp))].sort((a, b) => a - b);
  const rows = [...sweep.curves].map(([method, curve]) => [
    method,
    ...counts.map((spp) => decibelPair(curve.find((point) => point.spp === spp))),
  ]);
  const header = ['Row', ...counts.map((spp) => `${spp} spp`)];
  return { title: `Quality against spp, as psnr / tpsnr, on ${namesOf(sweep)}.`, header, rows };
}

function referenceTable({ suite, clips }: QualityReport): Table {
  const rows = clips.map(({ name, motionPx, referencePsnr }, i) => {
    const clip = suite.clips[i];
    const { scene, size, frames, windows, exposureEv, referenceSpp } = clip;
    const where = windows.length > 0 ? `, in ${windows.length} window${windows.length > 1 ? 's' : ''}` : '';
    const scored = `${scoredFrames(clip).length} of ${frames}${where}`;
    return [
      name,
      scene,
      size.join('x'),
      scored,
      fixed(motionPx, 1),
      `${exposureEv}`,
      `2 x ${referenceSpp}`,
      fixed(referencePsnr, 1),
    ];
  });
  const header = ['Clip', 'Scene', 'Size', 'Frames scored', 'Motion (px)', 'EV', 'Reference spp', 'Reference psnr'];
  return { title: "The clips, how fast they move, and their references' own distance from the truth.", header, rows };
}
