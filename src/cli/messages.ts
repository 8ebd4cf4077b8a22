import { supervision } from './supervisor.ts';

const terminal = supervision?.terminal ?? process.stderr.isTTY;
const CLEAR_LINE = terminal ? '\r\x1b[K' : '';
/** A terminal redraws one line; a log gets a new one now and then. */
const PROGRESS_INTERVAL_MS = terminal ? 100 : 2000;

let progressShownAt = performance.now();

/** A line on stderr. Names from files can hold control characters, which must not reach the terminal. */
export function say(message: string): void {
  process.stderr.write(`${CLEAR_LINE}${message.replace(/[^\P{Cc}\n]/gu, '?')}\n`);
}

export function showProgress({ step, fraction }: { readonly step: string; readonly fraction: number }): void {
  if (performance.now() - progressShownAt < PROGRESS_INTERVAL_MS) return;
  progressShownAt = performance.now();
  const line = `${step} (${Math.floor(100 * fraction)}%)`;
  process.stderr.write(terminal ? `${CLEAR_LINE}${line}` : `${line}\n`);
}

/** A command's result, on stdout. */
export function printResult(result: string | object): void {
  process.stderr.write(CLEAR_LINE);
  process.stdout.write(`${typeof result === 'string' ? result : JSON.stringify(result, null, 2)}\n`);
}
