import type { Tier } from '../gpu/device.ts';
import type { Recorder } from '../gpu/recorder.ts';
import type { Size } from '../image/image.ts';

/** The values of `TensorLayout` in shaders/inference/tensor.wgsl, counted in vec4 elements. */
export type TensorLayout = { readonly origin: number; readonly rowStride: number; readonly planeStride: number };

export interface Tensor {
  readonly channels: number;
  /** The same object for the network's whole life. No two outputs overlap. */
  readonly binding: GPUBuffer | GPUBufferBinding;
  /** Only an input that is too large for one binding has this: its planes from `firstPlane` on, in the same layout. */
  readonly overflow?: { readonly firstPlane: number; readonly binding: GPUBufferBinding };
  /** Where its pixels lie when the network runs at `size`. */
  layout(size: Size): TensorLayout;
}

/** A graph with its weights and memory on the GPU, ready to run at any size up to the capacity it was made for. */
export interface Network {
  /** Write every plane and pixel of it before each run. A run may overwrite it. */
  readonly input: Tensor;
  readonly outputs: Readonly<Record<string, Tensor>>;
  /** Records one run. Allocates and compiles nothing, even when `size` changes. `size` comes from `paddedSize`. */
  record(recorder: Recorder, size: Size): void;
}

/** Five halvings must leave whole pixels. */
const SIZE_MULTIPLE = 32;

export function paddedSize({ width, height }: Size): Size {
  const pad = (length: number): number => Math.ceil(length / SIZE_MULTIPLE) * SIZE_MULTIPLE;
  return { width: pad(width), height: pad(height) };
}

/** WGSL that declares `Real`, the scalar type of a tier's tensors. It must come first in a shader. */
export function realPrelude(tier: Tier): string {
  return tier === 'f32' ? 'alias Real = f32;' : 'enable f16;\nalias Real = f16;';
}
