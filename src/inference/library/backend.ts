import { messageOf, SteadylightError } from '../../error.ts';
import type { Resources } from '../../gpu/resources.ts';
import type { Size } from '../../image/image.ts';
import type { Graph, Shape } from '../../model/graph.ts';

export const BACKEND_NAMES = ['wgsl', 'onnx', 'tfjs'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];
export type LibraryTier = 'f16' | 'f32';

/** The file of onnxruntime-web that its script fetches. */
export const ONNX_WASM_FILE = 'ort-wasm-simd-threaded.jsep.wasm';

/** A graph, and the buffers that it reads and writes. Each holds one image, channels last and tightly packed. */
export interface BoundGraph {
  readonly graph: Graph;
  readonly tier: LibraryTier;
  readonly capacity: Size;
  readonly input: GPUBuffer;
  readonly outputs: Readonly<Record<string, GPUBuffer>>;
}

/** Resolves when the run has been submitted to the device's queue. It does not wait for the GPU. */
export type RunGraph = (size: Size) => Promise<void>;

/** A library that runs the networks in place of the built-in engine: `steadylight/onnx` or `steadylight/tfjs`. */
export interface Backend {
  readonly name: Exclude<BackendName, 'wgsl'>;
  /** Fastest first. */
  readonly tiers: readonly LibraryTier[];
  /** Loads the library on first use. What it allocates for the graph is freed with `resources`. */
  compile(resources: Resources, bound: BoundGraph): Promise<RunGraph>;
}

/** Batch, height, width and channels of an image in a network that runs at `size`. */
export function dimensionsOf({ channels, level }: Shape, { width, height }: Size): number[] {
  return [1, height >> level, width >> level, channels];
}

/** Turns a failure to load an optional package into a refusal. */
export function refuseMissing(name: Backend['name'], packages: string): (cause: unknown) => never {
  return (cause) => {
    const problem = `The ${name} back end could not load its library (${messageOf(cause).split('\n')[0]})`;
    const remedy = `Run "npm install ${packages}", or use the wgsl back end.`;
    throw new SteadylightError('unsupported', `${problem}. ${remedy}`, { cause });
  };
}
