import { SteadylightError } from '../error.ts';
import type { Wishes } from './viewer-options.ts';

/** Why a device is of no more use. */
export interface Fault {
  readonly kind: 'lost' | 'error' | 'memory';
  readonly cause: string;
}

/** What to try on a new device, and what to tell the user. */
export interface Retry {
  readonly wishes: Wishes;
  readonly notes: readonly string[];
}

/** A device that fails again this soon will go on failing. */
const LEAST_DEVICE_LIFE_MS = 30_000;
const LEAST_MEMORY_SHARE = 1 / 16;
const PROBLEMS = {
  lost: 'The GPU device was lost',
  error: 'The GPU reported an error',
  memory: 'The GPU ran out of memory',
} as const;

export function faultError({ kind, cause }: Fault): SteadylightError {
  const remedy = 'Use fewer samples or a smaller image, model or scene, or update the browser and graphics driver.';
  return new SteadylightError('gpu', `${PROBLEMS[kind]} (${cause.split('\n')[0]}). ${remedy}`);
}

/** ONNX Runtime keeps to its first device for as long as the page lives. */
export function onNewDevice(wishes: Wishes, ...notes: string[]): Retry {
  if (wishes.options.backend !== 'onnx') return { wishes, notes };
  const note = 'ONNX Runtime cannot follow to a new device until the page is reloaded, so the built-in engine runs.';
  return { wishes: { ...wishes, options: { ...wishes.options, backend: 'wgsl' } }, notes: [...notes, note] };
}

/** Decides whether a fault is worth another attempt. */
export class Recovery {
  #lastFaultMs = Number.NEGATIVE_INFINITY;

  retry({ kind }: Fault, wishes: Wishes, nowMs: number): Retry | undefined {
    if (kind === 'memory') {
      const memoryShare = wishes.memoryShare / 2;
      if (memoryShare < LEAST_MEMORY_SHARE) return undefined;
      const note = `${PROBLEMS.memory}, so the image is now scaled to ${Math.round(100 * Math.sqrt(memoryShare))}%.`;
      return onNewDevice({ ...wishes, memoryShare }, note);
    }
    const isRepeated = nowMs - this.#lastFaultMs < LEAST_DEVICE_LIFE_MS;
    this.#lastFaultMs = nowMs;
    return isRepeated ? undefined : onNewDevice(wishes, `${PROBLEMS[kind]}, so rendering was restarted.`);
  }
}
