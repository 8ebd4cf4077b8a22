import { RAMP_STOPS } from '../../display/ramp.ts';
import { ERROR_MAP_FULL_SCALE } from '../../node/heat-map.ts';
import type { Table } from '../markdown.ts';
import { lineChart, type Series } from './chart.ts';
import { html, Markup } from './markup.ts';
import { type ClipPictures, type Pictures, SAMPLE_MAP_FULL_SCALE } from './pictures.ts';
import style from './report.css?raw';
import type { ClipResult, QualityReport } from './report.ts';
import { sweepOf } from './sweep.ts';
import { clipTable, problemsOf, runTable, SCORING_NOTE, summaryTables } from './tables.ts';

const COLORS = [
  '#8c8c8c',
  '#b07aa1',
  '#59a14f',
  '#76b7b2',
  '#4e79a7',
  '#e15759',
  '#f28e2b',
  '#9c755f',
  '#d4b200',
  '#ff9da7',
];
const DECIBEL_SCORES = ['psnr', 'tpsnr'] as const;

const SCRIPT = `<script>
  addEventListener('input', ({ target }) => {
    const clip = target.closest('section');
    if (target.type === 'range') return clip.style.setProperty('--split', target.value + '%');
    for (const part of clip.querySelectorAll('[data-row]')) part.hidden = part.dataset.row !== target.value;
  });
</script>`;

/** One page that needs no other file. `pictures` has an item for each of the report's clips. */
export function htmlReport(report: QualityReport, pictures: readonly ClipPictures[]): string {
  const title = `Image quality: ${report.suite.name}`;
  const ramp = RAMP_STOPS.map((stop) => `rgb(${stop.join(' ')})`).join();
  return html`<!doctype html>
    <html lang="en" style="--ramp: ${ramp}">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <style>${new Markup(style)}</style>
    <h1>${title}</h1>
    <p>${SCORING_NOTE} Higher psnr and tpsnr (dB) are better, and lower relMse and flip.</p>
    ${problemsOf(report).map((problem) => html`<p class="problem">${problem}</p>`)}
    <nav>${report.clips.map(({ name }) => html`<a href="#${name}">${name}</a>`)}</nav>
    ${Object.values(summaryTables(report)).map(htmlTable)}
    <div class="pair">${sweepCharts(report)}</div>
    ${report.clips.map((clip, i) => clipSection(report, clip, pictures[i]))}
    ${htmlTable(runTable(report))}
    ${new Markup(SCRIPT)}
    </html>`.text;
}

function htmlTable({ title, header, rows }: Table): Markup {
  return html`<p class="title">${title}</p><div class="scroll"><table>
    <tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr>
    ${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
  </table></div>`;
}

/** A model's variants share its colour in every chart. */
function seriesOf({ rows }: QualityReport, name: string, points: Series['points']): Series {
  const familyOf = (row: string): string => row.replace(/(-uniform)?([:@].*)?$/, '');
  const family = [...new Set(rows.map(familyOf))].indexOf(familyOf(name));
  return { name, points, color: COLORS[family % COLORS.length], isDashed: familyOf(name) !== name };
}

function sweepCharts(report: QualityReport): (Markup | undefined)[] {
  const curves = [...sweepOf(report).curves];
  const costs = [
    ['gpuMs', 'GPU milliseconds a frame'],
    ['spp', 'samples a pixel'],
  ] as const;
  return costs.flatMap(([cost, x]) =>
    DECIBEL_SCORES.map((score) => {
      const series = curves.map(([method, curve]) =>
        seriesOf(
          report,
          method,
          curve.map((point) => [point[cost], point[score]]),
        ),
      );
      return lineChart(series, { x, y: `${score} (dB)`, isLogX: true });
    }),
  );
}

function frameCharts(report: QualityReport, { results }: ClipResult): (Markup | undefined)[] {
  // A single pair makes no curve.
  const shown = results.filter(({ spp, frames }) => spp === report.suite.spp && frames.length > 2);
  return DECIBEL_SCORES.map((score) => {
    const series = shown.map(({ row, frames }) =>
      seriesOf(
        report,
        row,
        frames.map((scores) => [scores.frame, scores[score]]),
      ),
    );
    return lineChart(series, { x: 'frame', y: `${score} (dB)`, isLogX: false });
  });
}

function clipSection(report: QualityReport, clip: ClipResult, { reference, rows }: ClipPictures): Markup {
  const first = rows.has('fast') ? 'fast' : [...rows.keys()].at(-1);
  const perRow = (content: (pictures: Pictures, row: string) => Markup): Markup[] =>
    [...rows].map(
      ([row, pictures]) => html`<div data-row="${row}" ${row !== first && 'hidden'}>${content(pictures, row)}</div>`,
    );
  const options = [...rows.keys()].map((row) => html`<option ${row === first && 'selected'}>${row}</option>`);
  const crops = [['reference', reference] as const, ...rows].map(
    ([row, { crops }]) =>
      html`<figure>${crops.map((crop) => html`<img src="${crop}" alt="">`)}<figcaption>${row}</figcaption></figure>`,
  );
  return html`<section id="${clip.name}">
    <h2>${clip.name}</h2>
    ${htmlTable(clipTable(clip, report.rows))}
    <div class="pair">${frameCharts(report, clip)}</div>
    <p><label>The last scored frame of <select autocomplete="off">${options}</select></label>
      on the left, and the reference on the right.</p>
    <div class="slider">
      <img src="${reference.frame}" alt="The reference">
      ${perRow(({ frame }, row) => html`<img src="${frame}" alt="${row}">`)}
      <input type="range" step="0.1" autocomplete="off" aria-label="Where the reference begins">
    </div>
    ${perRow(maps)}
    <p class="title">Exact crops of the reference's most detailed places.</p>
    <div class="crops">${crops}</div>
  </section>`;
}

function maps({ errors, samples }: Pictures): Markup {
  const figure = (source: string | undefined, what: string, top: string): Markup | undefined =>
    source === undefined
      ? undefined
      : html`<figure><img src="${source}" alt="${what}">
          <figcaption>${what}: 0 <i class="ramp"></i> ${top}</figcaption></figure>`;
  return html`<div class="pair">
    ${figure(errors, 'Error of the display values', `${ERROR_MAP_FULL_SCALE}`)}
    ${figure(samples, 'Samples', `${SAMPLE_MAP_FULL_SCALE} times the mean`)}
  </div>`;
}
