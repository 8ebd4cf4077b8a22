import type { Progress } from '../node/progress.ts';
import { supervision } from './supervisor.ts';

const terminal = supervision?.terminal ?? process.stderr.isTTY;
const CLEAR_LINE = terminal ? '\r\x1b[K' : '';
/** A terminal redraws one line; a log gets a new one now and then. */
const PROGRESS_INTERVAL_MS = terminal ? 100 : 2000;
const BAR_WIDTH = 24;

let progressShownAt = performance.now();

/** A line on stderr. Names from files can hold control characters, which must not reach the terminal. */
export function say(message: string): void {
  process.stderr.write(`${CLEAR_LINE}${message.replace(/[^\P{Cc}\n]/gu, '?')}\n`);
}

export function warn(message: string): void {
  say(`steadylight: warning: ${message}`);
}

export function showProgress({ step, fraction, secondsLeft }: Progress): void {
  if (performance.now() - progressShownAt < PROGRESS_INTERVAL_MS) return;
  progressShownAt = performance.now();
  const left = secondsLeft === undefined ? '' : `, ${formatDuration(secondsLeft)} left`;
  const line = `${step}${left} (${Math.floor(100 * fraction)}%)`;
  const bar = '#'.repeat(Math.round(BAR_WIDTH * fraction)).padEnd(BAR_WIDTH, '-');
  process.stderr.write(terminal ? `${CLEAR_LINE}${unwrapped(`[${bar}] ${line}`)}` : `${line}\n`);
}

/** A line that wrapped in a narrow terminal could not be redrawn. */
function unwrapped(line: string): string {
  return `\x1b[?7l${line}\x1b[?7h`;
}

function formatDuration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole} s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The closing line of a command that writes images. */
export function describeWritten(files: readonly string[], totalMs: number, adapter: string): string {
  const written = files.length === 1 ? files[0] : `${files[0]} to ${files.at(-1)}`;
  return `Wrote ${written} in ${(totalMs / 1000).toFixed(1)} s on ${adapter}.`;
}

/** A command's result, on stdout. */
export function printResult(result: string | object): void {
  process.stderr.write(CLEAR_LINE);
  process.stdout.write(`${typeof result === 'string' ? result : JSON.stringify(result, null, 2)}\n`);
}
