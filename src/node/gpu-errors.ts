import { isOutOfMemory, SteadylightError } from '../error.ts';

const REPORT =
  'This is a fault in Steadylight or the driver; please report it, with the output of "steadylight doctor".';
/** In the order that they are pushed. Running out of memory causes validation errors too, so it is looked at first. */
const SCOPES = [
  ['validation', 'The GPU rejected a command', REPORT],
  ['internal', 'The GPU driver failed', REPORT],
  ['out-of-memory', 'The GPU ran out of memory', 'Use a smaller size, model or scene.'],
] as const;

/** WebGPU reports failures on the side and carries on with black images. This makes them exceptions. */
export class GpuErrors {
  readonly #device: GPUDevice;
  #loss: GPUDeviceLostInfo | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
    void device.lost.then((loss) => {
      this.#loss = loss;
    });
  }

  /** Watches all that `work` does until it settles. Nothing else may be watched meanwhile. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#push();
    const result = (async () => work())();
    await Promise.allSettled([result]);
    return this.#popAndJudge(result);
  }

  /** Watches what `work` does before its first await, so that the next call need not wait for this one. */
  submitting<T>(work: () => Promise<T>): Promise<T> {
    this.#push();
    return this.#popAndJudge((async () => work())());
  }

  #push(): void {
    for (const [filter] of SCOPES) this.#device.pushErrorScope(filter);
  }

  /** A lack of memory causes the GPU's other complaints, and those usually cause the exception of `result`. */
  async #popAndJudge<T>(result: Promise<T>): Promise<T> {
    const popped = SCOPES.toReversed().map(async ([filter, what, remedy]) => {
      const code = filter === 'out-of-memory' ? filter : 'gpu';
      const error = await this.#device.popErrorScope();
      return error && new SteadylightError(code, `${what} (${firstLine(error.message)}). ${remedy}`, { cause: error });
    });
    const [outcome] = await Promise.allSettled([result, ...popped]);
    if (this.#loss) {
      const remedy = 'Use fewer samples in each frame or a smaller size, or update the driver.';
      throw new SteadylightError('gpu', `The GPU device was lost (${firstLine(this.#loss.message)}). ${remedy}`);
    }
    if (outcome.status === 'rejected' && isOutOfMemory(outcome.reason)) throw outcome.reason;
    const failure = (await Promise.all(popped)).find((error) => error);
    if (failure) throw failure;
    return result;
  }
}

function firstLine(message: string): string {
  return message.split('\n')[0].replace(/\.$/, '');
}
