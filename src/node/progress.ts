export interface Progress {
  readonly step: string;
  readonly fraction: number;
  readonly secondsLeft?: number;
}

/** The pace is that of about this many of the last frames, as a shot's frames differ in cost. */
const FRAMES_REMEMBERED = 64;

/** Gives a function to call as each of `total` frames is done. The first sets no pace, as it includes start-up. */
export function frameProgress(total: number, report?: (progress: Progress) => void): (step: string) => void {
  let [done, lastAt, frameMs] = [0, 0, 0];
  return (step) => {
    const now = performance.now();
    if (done > 0) frameMs += (now - lastAt - frameMs) / Math.min(done, FRAMES_REMEMBERED);
    done++;
    lastAt = now;
    report?.({ step, fraction: done / total, secondsLeft: done > 1 ? ((total - done) * frameMs) / 1000 : undefined });
  };
}
