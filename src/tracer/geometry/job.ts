import jobShader from '../../../shaders/tracer/geometry/job.wgsl';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import type { Recorder } from '../../gpu/recorder.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';

const WORKGROUP_SIZE = 64;
const WORKGROUPS_A_ROW = 1024;

/** A fixed run of items for a kernel that includes job.wgsl. */
export class Job {
  readonly #uniform: Uniform;
  readonly #workgroups: number;

  constructor(resources: Resources, first: number, count: number) {
    this.#uniform = resources.uniform('geometry job', jobShader.structs.Job);
    this.#uniform.write({ first, count });
    this.#workgroups = Math.ceil(count / WORKGROUP_SIZE);
  }

  record(recorder: Recorder, kernel: Kernel, bindings: Bindings): void {
    if (this.#workgroups === 0) return;
    const rows = Math.ceil(this.#workgroups / WORKGROUPS_A_ROW);
    recorder.dispatch(kernel, { ...bindings, job: this.#uniform }, Math.ceil(this.#workgroups / rows), rows);
  }
}
