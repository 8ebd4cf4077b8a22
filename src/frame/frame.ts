import frameShader from '../../shaders/frame/frame.wgsl';
import type { Recorder } from '../gpu/recorder.ts';
import type { Resources, Uniform } from '../gpu/resources.ts';
import type { Size } from '../image/image.ts';
import type { History, ValueSlot } from './history.ts';

export type Offset = readonly [x: number, y: number];

/** What every stage is created from. */
export interface StageContext {
  /** Frees the stage: stages have no `dispose` of their own. */
  readonly resources: Resources;
  readonly history: History;
  /** The size to allocate for. A frame may be smaller, and then uses the top-left part of each image. */
  readonly capacity: Size;
}

/** What every stage knows about the frame that it records. `shaders/frame/frame.wgsl` is the GPU's copy. */
export interface Frame {
  readonly recorder: Recorder;
  /** Bind it as `frame`. */
  readonly uniform: Uniform;
  readonly size: Size;
  readonly previousSize: Size;
  /** With the seed, it addresses the random numbers. */
  readonly number: number;
  readonly seed: number;
  /** False on the first frame and after a cut: `previous` sides must then not be read. */
  readonly hasHistory: boolean;
  /** Pixel (x, y) shows the point (x, y) + 0.5 + jitterPx of the unjittered image. */
  readonly jitterPx: Offset;
  /** Turns world directions into view space: a column-major 4x4 matrix, of which only the rotation is used. */
  readonly viewFromWorld: ArrayLike<number>;
}

export interface FrameRequest {
  readonly size: Size;
  /** Defaults to one more than the last frame's, and to 0 without history. */
  readonly number?: number;
  readonly seed?: number;
  /** Drops history for this frame. If the frame is abandoned, so is the cut. */
  readonly cut?: boolean;
  /** The jitter of a frame number. */
  readonly jitter?: (number: number) => Offset;
  readonly viewFromWorld?: ArrayLike<number>;
}

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** Starts frames, each following the last one that was committed. */
export class FrameSequence {
  readonly #history: History;
  readonly #frames: ValueSlot<Pick<Frame, 'size' | 'number' | 'jitterPx'>>;
  readonly #uniform: Uniform;

  constructor({ resources, history }: Pick<StageContext, 'resources' | 'history'>) {
    this.#history = history;
    this.#frames = history.value();
    this.#uniform = resources.uniform('frame', frameShader.structs.Frame);
  }

  begin(recorder: Recorder, request: FrameRequest): Frame {
    const { size, seed = 0, viewFromWorld = IDENTITY } = request;
    const previous = this.#history.isValid && !request.cut ? this.#frames.previous : undefined;
    const number = request.number ?? (previous ? previous.number + 1 : 0);
    const jitterPx = request.jitter?.(number) ?? [0, 0];
    const previousSize = previous?.size ?? size;
    const hasHistory = previous !== undefined;
    this.#frames.current = { size, number, jitterPx };
    this.#uniform.write({
      viewFromWorld,
      size: [size.width, size.height],
      previousSize: [previousSize.width, previousSize.height],
      jitterPx,
      previousJitterPx: previous?.jitterPx ?? jitterPx,
      number,
      seed,
      hasHistory,
    });
    return { recorder, uniform: this.#uniform, size, previousSize, number, seed, hasHistory, jitterPx, viewFromWorld };
  }
}

/** How many 16x16 tiles a reduction over an image of this size needs. */
export function tileCount({ width, height }: Size): number {
  return Math.ceil(width / 16) * Math.ceil(height / 16);
}
