const NAP_MS = 0.25;
const neverSet = new Int32Array(new SharedArrayBuffer(4));

/** Waits for `work` mostly asleep. While Dawn has a promise pending it polls without a pause, which takes a core. */
export async function napping<T>(work: Promise<T>): Promise<T> {
  const nap = (): void => {
    Atomics.wait(neverSet, 0, 0, NAP_MS);
    next = setImmediate(nap);
  };
  let next = setImmediate(nap);
  return work.finally(() => clearImmediate(next));
}
