import type { StageTimes } from '../../gpu/timer.ts';
import { element, part } from './dom.ts';

const FRAMES = 90;
/** The legend's figures are means of this many frames. */
const RECENT_FRAMES = 10;
/** Hues this far apart never repeat, and neighbours differ most. */
const GOLDEN_DEGREES = 137.5;

/** The GPU time of the last frames as stacked bars, one colour a stage. */
export class StagePlot {
  readonly #frames: StageTimes[] = [];
  readonly #colors = new Map<string, string>();

  add(times: StageTimes): void {
    if (this.#frames.push(times) > FRAMES) this.#frames.shift();
    for (const stage of Object.keys(times.stagesMs)) {
      const { size } = this.#colors;
      const color = `hsl(${35 + size * GOLDEN_DEGREES} 70% ${size % 2 ? 55 : 68}%)`;
      if (!this.#colors.has(stage)) this.#colors.set(stage, color);
    }
  }

  draw(): void {
    if (part('plot').hidden || this.#frames.length === 0) return;
    const totals = this.#frames.map(({ totalMs }) => totalMs).sort((a, b) => a - b);
    // A few slow frames, as after a swap, may leave the top, or they would flatten all others.
    const topMs = Number((1.2 * totals[Math.floor(0.95 * totals.length)]).toPrecision(2));
    part('plot-scale').textContent = `0 to ${topMs} ms`;
    this.#drawBars(part<HTMLCanvasElement>('plot-bars'), topMs);
    const recent = this.#frames.slice(-RECENT_FRAMES);
    const items = Object.keys(recent[recent.length - 1].stagesMs).map((stage) => {
      const timesMs = recent.flatMap(({ stagesMs }) => stagesMs[stage] ?? []);
      const meanMs = timesMs.reduce((sum, ms) => sum + ms) / timesMs.length;
      const item = element('li', {}, stage, element('output', {}, meanMs.toFixed(2)));
      item.style.setProperty('--swatch', this.#colors.get(stage) as string);
      return item;
    });
    part('plot-stages').replaceChildren(...items);
  }

  #drawBars(canvas: HTMLCanvasElement, topMs: number): void {
    const { width, height } = canvas;
    const context = canvas.getContext('2d') as CanvasRenderingContext2D;
    const pitch = width / FRAMES;
    context.clearRect(0, 0, width, height);
    for (const [i, { stagesMs }] of this.#frames.entries()) {
      let y = height;
      for (const [stage, ms] of Object.entries(stagesMs)) {
        const barHeight = (height * ms) / topMs;
        y -= barHeight;
        context.fillStyle = this.#colors.get(stage) as string;
        context.fillRect(width - (this.#frames.length - i) * pitch, y, pitch - 1, barHeight);
      }
    }
  }
}
