import type { TaskOptions } from '../scene/scene.ts';

/** Long work that can be paused wherever it yields. It yields the fraction that is done. */
export type Work<T> = Generator<number, T, void>;

const SLICE_MS = 15;

/** Runs `work` in slices, between which the page can paint, report progress and abort. */
export async function runInSlices<T>(step: string, work: Work<T>, { signal, onProgress }: TaskOptions): Promise<T> {
  signal?.throwIfAborted();
  onProgress?.({ step, fraction: 0 });
  let sliceEnd = performance.now() + SLICE_MS;
  let state = work.next();
  for (; !state.done; state = work.next()) {
    if (performance.now() < sliceEnd) continue;
    onProgress?.({ step, fraction: state.value });
    await nextTask();
    signal?.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
  onProgress?.({ step, fraction: 1 });
  signal?.throwIfAborted();
  return state.value;
}

export function runAtOnce<T>(work: Work<T>): T {
  let state = work.next();
  while (!state.done) state = work.next();
  return state.value;
}

/** `work` as the part of a larger one that runs from `from` to `to`. */
export function* partOfWork<T>(from: number, to: number, work: Work<T>): Work<T> {
  let state = work.next();
  for (; !state.done; state = work.next()) yield from + (to - from) * state.value;
  return state.value;
}

// Timers would do, but browsers delay them by 4 ms, and by a second in a hidden tab.
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(undefined);
  });
}
