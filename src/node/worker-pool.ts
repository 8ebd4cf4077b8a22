import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';
import { type ErrorCode, messageOf, SteadylightError } from '../error.ts';

/** Functions of plain data. */
type Tasks = Record<string, (input: never) => unknown>;
type Answer = { result: unknown } | { failure: string; code: ErrorCode | undefined };

interface Job {
  readonly message: { task: string; input: unknown };
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

/** More would wait for the main thread, and only take memory. */
const MAX_WORKERS = 16;
/** Small, so that the buffers of finished tasks are collected soon, and a long run takes no more than a short one. */
const YOUNG_HEAP_MB = 2;

/** Runs the tasks that a script gives to `serveTasks`, in the order asked, on as many threads as there are cores. */
export class WorkerPool<T extends Tasks> {
  readonly #script: string;
  readonly #jobOf = new Map<Worker, Job | undefined>();
  readonly #waiting: Job[] = [];

  constructor(script: string) {
    this.#script = script;
  }

  /** The arrays under `input.moved` go to the worker without a copy, and are then empty here. */
  run<Name extends keyof T & string>(task: Name, input: Parameters<T[Name]>[0]): Promise<Awaited<ReturnType<T[Name]>>> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ message: { task, input }, resolve, reject });
      const idle = [...this.#jobOf].find(([, job]) => !job)?.[0];
      if (idle) this.#next(idle);
      else if (this.#jobOf.size < Math.min(availableParallelism(), MAX_WORKERS)) this.#next(this.#start());
    });
  }

  /** Tasks that are not done never settle. */
  async close(): Promise<void> {
    await Promise.all(this.#jobOf.keys().map((worker) => worker.terminate()));
  }

  #start(): Worker {
    const worker = new Worker(this.#script, {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    worker.on('message', (answer: Answer) => {
      const job = this.#jobOf.get(worker);
      this.#next(worker);
      if ('result' in answer) job?.resolve(answer.result as never);
      else job?.reject(answer.code ? new SteadylightError(answer.code, answer.failure) : new Error(answer.failure));
    });
    return worker.on('error', (error) => {
      for (const job of [this.#jobOf.get(worker), ...this.#waiting.splice(0)]) job?.reject(error);
      this.#jobOf.delete(worker);
    });
  }

  #next(worker: Worker): void {
    const job = this.#waiting.shift();
    this.#jobOf.set(worker, job);
    if (job) worker.postMessage(job.message, buffersIn((job.message.input as { moved?: unknown }).moved));
  }
}

/** In a worker's script. A result's arrays go back without a copy, so each must have its buffer to itself. */
export function serveTasks(tasks: Tasks): void {
  const answer = (message: Answer): void => parentPort?.postMessage(message, buffersIn(message));
  parentPort?.on('message', async ({ task, input }: Job['message']) => {
    try {
      answer({ result: await tasks[task](input as never) });
    } catch (error) {
      answer({ failure: messageOf(error), code: error instanceof SteadylightError ? error.code : undefined });
    }
  });
}

/** Empties the arrays in a task's result and frees their memory now. The collector would let dozens pile up first. */
export function release(result: unknown): void {
  for (const buffer of new Set(buffersIn(result))) buffer.transfer(0);
}

function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return value.buffer instanceof ArrayBuffer ? [value.buffer] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(buffersIn) : [];
}
