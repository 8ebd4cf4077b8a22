import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import { Recorder } from '../../gpu/recorder.ts';
import type { FrameTiming } from '../../gpu/timer.ts';

/**
 * Records a frame as several command buffers, with room between them for work that a library submits itself. Stages
 * thus record a whole frame at once whatever runs the networks, and only the submission is asynchronous.
 */
export class SplitRecorder extends Recorder {
  readonly #device: GPUDevice;
  readonly #timing: FrameTiming | undefined;
  readonly #finished: [commands: GPUCommandBuffer, then: () => Promise<void>][] = [];
  #part: Recorder;
  #stage = '';
  #lastPass: GPUComputePassTimestampWrites | undefined;
  #isResuming = false;

  constructor(device: GPUDevice, timing?: FrameTiming) {
    const encoder = device.createCommandEncoder();
    super(encoder);
    this.#device = device;
    this.#timing = timing && { ...timing, passWrites: (stage) => this.#passWrites(timing, stage) };
    this.#part = new Recorder(encoder, this.#timing);
  }

  /** `work` will run after the commands so far are submitted, and before the rest. Dispatch on both sides of it. */
  interpose(work: () => Promise<void>): void {
    this.#finished.push([this.flush().finish(), work]);
    this.#part = new Recorder(this.#device.createCommandEncoder(), this.#timing);
    this.#part.stage(this.#stage);
    this.#isResuming = true;
  }

  /** Resolves when all is in the queue. After a failure, the parts that follow are not submitted. */
  async submit(): Promise<void> {
    const last = this.flush().finish();
    for (const [commands, work] of this.#finished) {
      this.#device.queue.submit([commands]);
      await work();
    }
    this.#device.queue.submit([last]);
  }

  override stage(name: string): void {
    this.#stage = name;
    this.#part.stage(name);
  }

  override dispatch(kernel: Kernel, bindings: Bindings, x: number, y?: number, z?: number): void {
    this.#part.dispatch(kernel, bindings, x, y, z);
  }

  override dispatchIndirect(kernel: Kernel, bindings: Bindings, workgroups: GPUBuffer, offset?: number): void {
    this.#part.dispatchIndirect(kernel, bindings, workgroups, offset);
  }

  override flush(): GPUCommandEncoder {
    return this.#part.flush();
  }

  /** The pass after a split moves the end of the pass before it, so that the stage's time includes the library's. */
  #passWrites(timing: FrameTiming, stage: string): GPUComputePassTimestampWrites | undefined {
    if (!this.#isResuming) this.#lastPass = timing.passWrites(stage);
    else if (this.#lastPass) {
      const { querySet, endOfPassWriteIndex } = this.#lastPass;
      this.#lastPass = { querySet, endOfPassWriteIndex };
    }
    this.#isResuming = false;
    return this.#lastPass;
  }
}
