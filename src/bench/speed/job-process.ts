import { type ChildProcess, fork } from 'node:child_process';
import { packagePath } from '../../node/package-path.ts';
import { jobName } from './jobs.ts';
import type { Pacer } from './pacer.ts';
import type { Findings } from './report.ts';
import type { Assignment, WorkerMessage } from './worker.ts';

/** How long a process that was told to stop may take to tidy up, before it is taken to be stuck. */
const GRACE_MS = 2000;

/** A job in a process of its own. Whatever goes wrong there becomes an omission, and the run goes on. */
export class JobProcess {
  readonly name: string;
  readonly #child: ChildProcess;
  readonly #ready: Promise<void>;
  readonly #ended: Promise<void>;
  readonly #done: Promise<void>;
  #failure: string | undefined;

  constructor(assignment: Assignment, onFindings: (findings: Findings) => void) {
    this.name = jobName(assignment.job);
    // Libraries log to stdout, which must hold the result alone.
    const child = fork(packagePath('dist/bench/speed/worker.js'), { stdio: ['ignore', 2, 2, 'ipc'] });
    const said = (word: WorkerMessage): Promise<void> =>
      new Promise((resolve) => child.on('message', (message) => message === word && resolve()));
    let isDone = false;
    child.on('message', (message: WorkerMessage) => {
      if (message === 'done') isDone = true;
      else if (typeof message !== 'string') onFindings(message);
    });
    this.#ended = new Promise((resolve) => {
      child.on('error', ({ message }) => (this.#failure ??= message));
      child.on('exit', (status, signal) => {
        const reason = this.#failure ?? `Its process ended early, with ${signal ?? `status ${status}`}.`;
        if (!isDone) onFindings({ omissions: [{ what: this.name, reason }] });
        resolve();
      });
    });
    this.#child = child;
    this.#ready = Promise.race([said('ready'), this.#ended]);
    this.#done = Promise.race([said('done'), this.#ended]);
    child.send(assignment);
  }

  /** Resolves when it has loaded and compiled all that it needs and left the GPU idle, or has ended. */
  async prepare(limitMs: number): Promise<void> {
    const timer = setTimeout(() => this.stop('It took too much of the time limit to load and compile.'), limitMs);
    await this.#ready;
    clearTimeout(timer);
  }

  /** Call only while every other process is ready or has ended. */
  async measure(pacer: Pacer): Promise<void> {
    const proceed = (): unknown => this.#child.connected && this.#child.send('proceed');
    this.#child.on('message', (message: WorkerMessage) => {
      if (message === 'timing') void pacer.pauseForTiming().then(proceed);
      if (message === 'timed') pacer.resume();
    });
    pacer.resume();
    proceed();
    await this.#done;
  }

  /** `reason` is recorded if the job is unfinished. */
  async stop(reason?: string): Promise<void> {
    this.#failure ??= reason;
    if (this.#child.connected) this.#child.disconnect();
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
  }
}
