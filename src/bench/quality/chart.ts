import { html, type Markup } from './markup.ts';

export interface Series {
  readonly name: string;
  readonly color: string;
  readonly isDashed: boolean;
  /** Points that lack a value are left out. */
  readonly points: readonly (readonly [x: number | null, y: number | null])[];
}

export interface Axes {
  readonly x: string;
  readonly y: string;
  readonly isLogX: boolean;
}

const [WIDTH, HEIGHT] = [520, 320];
const MAX_DOTS = 64;
const PLOT = { left: 46, right: WIDTH - 16, top: 12, bottom: HEIGHT - 42 };

/** A line chart as SVG with its legend, or nothing if there is no point to draw. */
export function lineChart(all: readonly Series[], axes: Axes): Markup | undefined {
  const series = all.map((line) => ({
    ...line,
    points: line.points.flatMap(([x, y]) => (x === null || y === null ? [] : [{ x, y }])),
  }));
  const points = series.flatMap((line) => line.points);
  if (points.length === 0) return undefined;
  const xTicks = (axes.isLogX ? doublingTicks : roundTicks)(points.map(({ x }) => x));
  const yTicks = roundTicks(points.map(({ y }) => y));
  const xOf = scale(xTicks, PLOT.left, PLOT.right, axes.isLogX ? Math.log : Number);
  const yOf = scale(yTicks, PLOT.bottom, PLOT.top, Number);
  const label = (value: number): number => Number(value.toPrecision(4));

  const lines = series.map(({ name, color, isDashed, points }) => {
    const path = points.map(({ x, y }) => `${xOf(x)},${yOf(y)}`).join(' ');
    const dots = (points.length > MAX_DOTS ? [] : points).map(
      ({ x, y }) =>
        html`<circle cx="${xOf(x)}" cy="${yOf(y)}" r="2.5"><title>${name}: ${label(x)}, ${label(y)}</title></circle>`,
    );
    return html`<g color="${color}" class="series ${isDashed && 'dashed'}"><polyline points="${path}"/>${dots}</g>`;
  });
  const keys = series.map(
    ({ name, color, isDashed }) =>
      html`<span><i class="${isDashed && 'dashed'}" style="color: ${color}"></i>${name}</span>`,
  );
  const gridLine = (path: string, x: number, y: number, value: number): Markup =>
    html`<path d="${path}"/><text x="${x}" y="${y}">${label(value)}</text>`;
  const columns = xTicks.map((x) => gridLine(`M${xOf(x)} ${PLOT.top}V${PLOT.bottom}`, xOf(x), PLOT.bottom + 16, x));
  const rows = yTicks.map((y) => gridLine(`M${PLOT.left} ${yOf(y)}H${PLOT.right}`, PLOT.left - 14, yOf(y) + 4, y));
  return html`<figure class="chart">
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${axes.y} against ${axes.x}">
      ${columns}${rows}
      <text x="${(PLOT.left + PLOT.right) / 2}" y="${HEIGHT - 6}">${axes.x}</text>
      <text transform="translate(12 ${(PLOT.top + PLOT.bottom) / 2}) rotate(-90)">${axes.y}</text>
      ${lines}
    </svg>
    <figcaption>${keys}</figcaption>
  </figure>`;
}

function scale(
  ticks: readonly number[],
  from: number,
  to: number,
  warp: (value: number) => number,
): (value: number) => number {
  const [first, last] = [warp(ticks[0]), warp(ticks[ticks.length - 1])];
  return (value) => Math.round(10 * (from + ((to - from) * (warp(value) - first)) / (last - first))) / 10;
}

/** At least two whole multiples of 1, 2 or 5 times a power of ten, around the values. */
function roundTicks(values: readonly number[]): number[] {
  const [min, max] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const roughStep = Math.max((max - min) / 7, 1);
  const decade = 10 ** Math.floor(Math.log10(roughStep));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= roughStep) ?? 10);
  const first = Math.floor(min / step);
  return Array.from({ length: Math.max(Math.ceil(max / step) - first, 1) + 1 }, (_, i) => (first + i) * step);
}

function doublingTicks(values: readonly number[]): number[] {
  return roundTicks(values.map(Math.log2)).map((power) => 2 ** power);
}
