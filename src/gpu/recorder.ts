import type { Size } from '../image/image.ts';
import type { Bindings, Kernel } from './kernel.ts';
import type { FrameTiming } from './timer.ts';

/** Records kernels into a command encoder, one compute pass for each named stage. It never submits. */
export class Recorder {
  readonly #encoder: GPUCommandEncoder;
  readonly #timing: FrameTiming | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #stage = '';

  constructor(encoder: GPUCommandEncoder, timing?: FrameTiming) {
    this.#encoder = encoder;
    this.#timing = timing;
  }

  /** Names the work that follows, for timings and graphics debuggers. */
  stage(name: string): void {
    if (name !== this.#stage) this.flush();
    this.#stage = name;
  }

  dispatch(kernel: Kernel, bindings: Bindings, x: number, y = 1, z = 1): void {
    this.#bound(kernel, bindings).dispatchWorkgroups(x, y, z);
  }

  /** One thread a pixel, for a kernel whose workgroups are `tile` by `tile`. */
  dispatchPixels(kernel: Kernel, bindings: Bindings, { width, height }: Size, tile = 16): void {
    this.dispatch(kernel, bindings, Math.ceil(width / tile), Math.ceil(height / tile));
  }

  dispatchIndirect(kernel: Kernel, bindings: Bindings, workgroups: GPUBuffer, offset = 0): void {
    this.#bound(kernel, bindings).dispatchWorkgroupsIndirect(workgroups, offset);
  }

  /** Ends the open pass, and gives the encoder, ready for a copy, a render pass or `finish`. */
  flush(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = undefined;
    return this.#encoder;
  }

  #bound(kernel: Kernel, bindings: Bindings): GPUComputePassEncoder {
    const label = this.#stage;
    this.#pass ??= this.#encoder.beginComputePass({ label, timestampWrites: this.#timing?.passWrites(label) });
    kernel.bind(this.#pass, bindings);
    return this.#pass;
  }
}

/** Records and submits work that is no part of a frame, such as an upload's mip levels. */
export function submit<T>(device: GPUDevice, record: (recorder: Recorder) => T): T {
  const recorder = new Recorder(device.createCommandEncoder());
  const result = record(recorder);
  device.queue.submit([recorder.flush().finish()]);
  return result;
}
