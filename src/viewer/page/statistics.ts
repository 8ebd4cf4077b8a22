import { formatSize } from '../../image/image.ts';
import type { FrameReport } from '../../pipeline/renderer.ts';
import type { FrameStatus } from '../session.ts';
import type { ViewerState } from '../viewer.ts';
import { part } from './dom.ts';
import { StagePlot } from './stage-plot.ts';

/** Slow enough to read. */
const REFRESH_MS = 250;

/** The line that shows GPU time, size, scale and samples, and the plot that opens from it. */
export class Statistics {
  readonly #plot = new StagePlot();
  #figures: readonly string[] = [];
  #timesMs: number[] = [];
  #gpuTime = '';
  #lastReport: FrameReport | undefined;
  #isConverged = false;
  #isRefreshDue = false;

  showState({ options, hasTimer }: ViewerState): void {
    if (!hasTimer) this.#gpuTime = 'no GPU timer';
    part('statistics').ariaExpanded = String(options.plot);
    part('plot').hidden = !options.plot;
    part('no-timer').hidden = hasTimer;
    this.#plot.draw();
  }

  record({ size, main: { report } }: FrameStatus): void {
    this.#figures = [formatSize(size), `scale ${report.scale}`, `${report.spp} spp`];
    if (report === this.#lastReport) return;
    this.#lastReport = report;
    void report.times.then((times) => {
      if (!times) return;
      this.#timesMs.push(times.totalMs);
      this.#plot.add(times);
      this.#refreshSoon();
    });
  }

  showFrameDone(isConverged: boolean): void {
    const hasChanged = isConverged !== this.#isConverged;
    this.#isConverged = isConverged;
    if (hasChanged) this.#refresh();
    else this.#refreshSoon();
  }

  #refreshSoon(): void {
    if (this.#isRefreshDue) return;
    this.#isRefreshDue = true;
    setTimeout(() => {
      this.#isRefreshDue = false;
      this.#refresh();
    }, REFRESH_MS);
  }

  #refresh(): void {
    const times = this.#timesMs.splice(0).sort((a, b) => a - b);
    if (times.length > 0) this.#gpuTime = `GPU ${times[times.length >> 1].toFixed(1)} ms`;
    const line = part('statistics');
    line.textContent = [this.#gpuTime, ...this.#figures, this.#isConverged && 'converged'].filter(Boolean).join(' · ');
    line.hidden = false;
    this.#plot.draw();
  }
}
