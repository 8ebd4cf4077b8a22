import tensorShader from '../../shaders/inference/tensor.wgsl';
import type { Tier } from '../gpu/device.ts';
import type { Recorder } from '../gpu/recorder.ts';
import type { Resources, Uniform } from '../gpu/resources.ts';
import type { Size } from '../image/image.ts';
import type { Shape } from '../model/graph.ts';

/** The rows of an image from `first` up to, but without, `end`. */
export interface Rows {
  readonly first: number;
  readonly end: number;
}

/** A network's input or one of its outputs, or a band of their rows. shaders/inference/tensor.wgsl addresses it. */
export interface Tensor extends Shape {
  readonly binding: GPUBuffer | GPUBufferBinding;
  /** Its `TensorLayout`. */
  readonly layout: Uniform;
  /** The rows to write or read, at its own level. They may pass the end of a frame that is smaller than the capacity. */
  readonly rows: Rows;
}

/** Records the work on both sides of a network. Where tensors are too large to bind, each is called for many bands. */
export interface NetworkEnds {
  /**
   * Fills every plane of the rows, which start at a multiple of 16. The same row may be asked for again, and must then
   * get the same values.
   */
  writeInput?(input: Tensor): void;
  /** The rows start at a multiple of 64 of the input's, which has been written up to 16 rows on both sides of them. */
  readOutputs?(outputs: Readonly<Record<string, Tensor>>): void;
}

/** A graph with its weights and memory on the GPU, ready to run at any size up to the capacity it was made for. */
export interface Network {
  /** Records one run. Allocates and compiles nothing, even when `size` changes. `size` comes from `paddedSize`. */
  record(recorder: Recorder, size: Size, ends?: NetworkEnds): void;
}

/** `stored` are the rows that the binding holds. */
export function createTensor(
  resources: Resources,
  { channels, level }: Shape,
  binding: Tensor['binding'],
  rows: Rows,
  stored = rows,
): Tensor {
  const layout = resources.uniform('tensor layout', tensorShader.structs.TensorLayout);
  layout.write({ stored: firstAndCount(stored), firstRow: rows.first, level });
  return { channels, level, binding, layout, rows };
}

export function firstAndCount({ first, end }: Rows): [number, number] {
  return [first, end - first];
}

/** The part of an image that lies in `rows`. */
export function sizeWithin({ width, height }: Size, { first, end }: Rows): Size {
  return { width, height: Math.min(height, end) - first };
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
