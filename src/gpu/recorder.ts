import type { Size } from '../image/image.ts';
import type { Bindings, Kernel } from './kernel.ts';
import type { FrameTiming } from './timer.ts';

/**
 * Records kernels into a command encoder, and never submits. Each call of WebGPU costs microseconds, so it repeats no
 * state, and gives each stage a compute pass of its own only when they are timed.
 */
export class Recorder {
  readonly #encoder: GPUCommandEncoder;
  readonly #timing: FrameTiming | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: GPUComputePipeline | undefined;
  #bindGroups: GPUBindGroup[] = [];
  #stage = '';

  constructor(encoder: GPUCommandEncoder, timing?: FrameTiming) {
    this.#encoder = encoder;
    this.#timing = timing;
  }

  /** Names the work that follows, for timings. */
  stage(name: string): void {
    if (this.#timing && name !== this.#stage) this.flush();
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
    this.#pipeline = undefined;
    this.#bindGroups = [];
    return this.#encoder;
  }

  #bound(kernel: Kernel, bindings: Bindings): GPUComputePassEncoder {
    const label = this.#stage;
    this.#pass ??= this.#encoder.beginComputePass({ label, timestampWrites: this.#timing?.passWrites(label) });
    if (kernel.pipeline !== this.#pipeline) this.#pass.setPipeline(kernel.pipeline);
    this.#pipeline = kernel.pipeline;
    const groups = kernel.bindGroups(bindings);
    for (let index = 0; index < groups.length; index++) {
      if (groups[index] !== this.#bindGroups[index]) this.#pass.setBindGroup(index, groups[index]);
      this.#bindGroups[index] = groups[index];
    }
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
