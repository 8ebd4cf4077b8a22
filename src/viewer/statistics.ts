import { formatSize, type Size } from '../image/image.ts';
import type { FrameReport } from '../pipeline/renderer.ts';
import { part } from './dom.ts';

/** Slow enough to read. */
const REFRESH_MS = 250;

/** The line that shows GPU time, size, scale and samples. */
export class Statistics {
  #figures: readonly string[] = [];
  #timesMs: number[] = [];
  #gpuTime = '';
  #shownAtMs = Number.NEGATIVE_INFINITY;

  record({ scale, spp, times }: FrameReport, size: Size, hasTimer: boolean): void {
    this.#figures = [formatSize(size), `scale ${scale}`, `${spp} spp`];
    if (!hasTimer) this.#gpuTime = 'no GPU timer';
    void times.then((measured) => measured && this.#timesMs.push(measured.totalMs));
  }

  show(isConverged: boolean): void {
    const nowMs = performance.now();
    if (!isConverged && nowMs - this.#shownAtMs < REFRESH_MS) return;
    this.#shownAtMs = nowMs;
    const times = this.#timesMs.splice(0).sort((a, b) => a - b);
    if (times.length > 0) this.#gpuTime = `GPU ${times[times.length >> 1].toFixed(1)} ms`;
    const line = part('statistics');
    line.textContent = [this.#gpuTime, ...this.#figures, isConverged && 'converged'].filter(Boolean).join(' · ');
    line.hidden = false;
  }
}
