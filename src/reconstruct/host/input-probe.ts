import probeInputs from '../../../shaders/reconstruct/host/probe-inputs.wgsl';
import rememberSurfaces from '../../../shaders/reconstruct/host/remember-surfaces.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import type { Slot } from '../../frame/history.ts';
import { type Bindings, compileKernels, type Kernel } from '../../gpu/kernel.ts';
import { readBuffer } from '../../gpu/readback.ts';
import type { Uniform } from '../../gpu/resources.ts';
import { type FrameFacts, findProblems, type InputProblem, type Probe } from './input-problems.ts';
import { motionGuesses } from './motion-problem.ts';

const MAX_BLOCKS_A_SIDE = 48;
const LAYOUT = probeInputs.structs.Probe;

type Kernels = Record<'probeInputs' | 'rememberSurfaces', Kernel>;

/** Gathers evidence about a host's inputs on the GPU, for `findProblems` to judge. */
export class InputProbe {
  readonly #device: GPUDevice;
  readonly #kernels: Kernels;
  readonly #blocks: readonly [number, number];
  readonly #probes: GPUBuffer;
  readonly #guesses: Uniform;
  readonly #keys: Slot<GPUTexture>;

  static async create(context: StageContext): Promise<InputProbe> {
    return new InputProbe(context, await compileKernels(context.resources.device, { probeInputs, rememberSurfaces }));
  }

  private constructor({ resources, history, capacity }: StageContext, kernels: Kernels) {
    this.#device = resources.device;
    this.#kernels = kernels;
    this.#blocks = [Math.min(capacity.width, MAX_BLOCKS_A_SIDE), Math.min(capacity.height, MAX_BLOCKS_A_SIDE)];
    this.#probes = resources.buffer('input probes', this.#blocks[0] * this.#blocks[1] * LAYOUT.size);
    this.#guesses = resources.uniform('motion guesses', probeInputs.structs.Guesses);
    this.#guesses.write({ factors: motionGuesses(capacity).flatMap(({ factor }) => [...factor, 0, 0]) });
    this.#keys = history.slot(() => resources.texture('surface keys', capacity, 'rgba32float'));
  }

  /** Gives what to call once the frame is submitted. */
  record(frame: Frame, inputs: Bindings, facts: FrameFacts): () => Promise<InputProblem[]> {
    const { previous: previousKeys, current: keys } = this.#keys;
    const bindings = { ...inputs, probes: this.#probes, motionGuesses: this.#guesses, previousKeys, keys };
    frame.recorder.stage('validate');
    frame.recorder.dispatch(this.#kernels.probeInputs, bindings, ...this.#blocks);
    frame.recorder.dispatchPixels(this.#kernels.rememberSurfaces, bindings, frame.size);
    return async () => findProblems(decodeProbes(await readBuffer(this.#device, this.#probes)), frame.size, facts);
  }
}

/** Each member becomes the floats from its offset to the next member's. */
function decodeProbes(bytes: ArrayBuffer): Probe[] {
  const members = Object.entries(LAYOUT.members);
  return Array.from({ length: bytes.byteLength / LAYOUT.size }, (_, index) => {
    const entries = members.map(([name, { offset }], i) => {
      const length = ((members[i + 1]?.[1].offset ?? LAYOUT.size) - offset) / 4;
      const values = new Float32Array(bytes, index * LAYOUT.size + offset, length);
      return [name, length === 1 ? values[0] : values];
    });
    return Object.fromEntries(entries);
  });
}
