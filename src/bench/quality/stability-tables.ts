import { fixed, type Table, type Tables } from '../markdown.ts';
import type { FrameScores } from '../portable/score-frames.ts';
import { clipsOfKind } from './clip-kind.ts';
import { difference, modelsOf, nonEmpty, signed } from './margin-tables.ts';
import { type ClipResult, type QualityReport, resultOf } from './report.ts';

/** Tables count frames from 1. */
const REST_FRAMES = [1, 4, 16, 64, 256, 1024];
const FLIGHT_FRAMES = [30, 500, 2000];
/** It has no history to lose or to lag. */
const RIVAL_WITHOUT_HISTORY = 'oidn-small';

/** The tables of cuts, changes, rest, long flights and other units. */
export function stabilityTables(report: QualityReport): Tables {
  return nonEmpty({
    cuts: recoveryTable(report, 'cut', 'psnr of the first / third frame after a cut'),
    changes: recoveryTable(report, 'change', 'psnr in the changed region, in the first / third frame of a change'),
    rest: restTable(report),
    flight: flightTable(report),
    scales: scaleTable(report),
  });
}

function scoresAt(clip: ClipResult, row: string, frame: number): FrameScores | undefined {
  return resultOf(clip, row)?.frames.find((scores) => scores.frame === frame);
}

function rowsAmong(report: QualityReport, others: readonly string[]): string[] {
  return [...others, ...modelsOf(report)].filter((row) => report.rows.includes(row));
}

function recoveryTable(report: QualityReport, kind: 'cut' | 'change', what: string): Table {
  const rival = report.rows.includes(RIVAL_WITHOUT_HISTORY) ? RIVAL_WITHOUT_HISTORY : report.rows[0];
  const shown = rowsAmong(report, ['taa', 'svgf']).filter((row) => row !== rival);
  const rows = clipsOfKind(report, kind).map((clip) => {
    const first = clip.entry.cut?.frame ?? clip.entry.changeFrame ?? 0;
    const psnrs = (row: string): (number | null | undefined)[] =>
      [first, first + 2].map((frame) => scoresAt(clip, row, frame)?.[kind === 'cut' ? 'psnr' : 'changedPsnr']);
    const base = psnrs(rival);
    const leads = shown.map((row) => psnrs(row).map((psnr, i) => signed(difference(psnr, base[i]))));
    return [clip.name, ...[base.map((psnr) => fixed(psnr, 2)), ...leads].map((pair) => pair.join(' / '))];
  });
  return {
    title: `The ${what}: that of ${rival}, and the others' lead over it.`,
    header: ['Clip', rival, ...shown],
    rows,
  };
}

/** From the best earlier frame. Null if a score is missing. */
function largestFall(frames: readonly FrameScores[]): number | null {
  let best = Number.NEGATIVE_INFINITY;
  let fall = 0;
  for (const { psnr } of frames) {
    if (psnr === null) return null;
    best = Math.max(best, psnr);
    fall = Math.max(fall, best - psnr);
  }
  return fall;
}

function restTable(report: QualityReport): Table {
  const clips = clipsOfKind(report, 'rest');
  const numbers = REST_FRAMES.filter((number) => clips.some(({ entry }) => number <= entry.frames));
  const rows = clips.flatMap((clip) =>
    rowsAmong(report, ['accumulate']).flatMap((row) => {
      const frames = resultOf(clip, row)?.frames;
      if (!frames) return [];
      const plain = row === 'accumulate' ? undefined : resultOf(clip, 'accumulate')?.frames;
      const leads = frames.map(({ psnr }, i) => difference(psnr, plain?.[i].psnr) ?? Number.NaN);
      const least = Math.min(...leads);
      const psnrs = numbers.map((number) => fixed(scoresAt(clip, row, number - 1)?.psnr, 2));
      return [[clip.name, row, ...psnrs, fixed(largestFall(frames), 2), signed(Number.isNaN(least) ? null : least)]];
    }),
  );
  const title =
    'At rest: psnr by frame, from 1. Of the scored frames, the largest fall from the best before it, and the least ' +
    'lead over accumulate.';
  return { title, header: ['Clip', 'Row', ...numbers.map(String), 'Largest fall', 'Least lead'], rows };
}

function flightTable(report: QualityReport): Table {
  const rows = clipsOfKind(report, 'flight').flatMap((clip) =>
    clip.results.map(({ row, frames }) => {
      const followers = frames.filter(({ frame }, i) => frames[i - 1]?.frame === frame - 1);
      const cells = FLIGHT_FRAMES.map((number) => {
        const distance = ({ frame }: FrameScores): number => Math.abs(frame + 1 - number);
        const { frame, psnr, tpsnr } = followers.reduce((best, next) =>
          distance(next) < distance(best) ? next : best,
        );
        return `${fixed(psnr, 2)} / ${fixed(tpsnr, 2)} (${frame + 1})`;
      });
      return [clip.name, row, ...cells, fixed(largestFall(followers), 2)];
    }),
  );
  const title =
    'A long flight that keeps passing one view: psnr / tpsnr there, and the frame, from 1. Every frame of a listed ' +
    'row with a history was finite.';
  const header = ['Clip', 'Row', ...FLIGHT_FRAMES.map((number) => `Near frame ${number}`), 'Largest fall'];
  return { title, header, rows };
}

function scaleTable(report: QualityReport): Table {
  const clips = clipsOfKind(report, 'scaled');
  const shown = report.rows.filter((row) => clips.some((clip) => resultOf(clip, row)));
  const rows = clips.map((clip) => {
    const { from, lights, geometry } = clip.entry.scaled ?? {};
    const original = report.clips.find(({ name }) => name === from);
    const moves = shown.map((row) => difference(resultOf(clip, row)?.psnr, original && resultOf(original, row)?.psnr));
    return [`${from}`, `${lights}`, `${geometry}`, ...moves.map(signed)];
  });
  const title = 'How far psnr moves, in dB, when all lights or all lengths are multiplied.';
  return { title, header: ['Clip', 'Lights', 'Geometry', ...shown], rows };
}
