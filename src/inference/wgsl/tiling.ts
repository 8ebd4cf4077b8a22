import type { Size } from '../../image/image.ts';
import type { Layer } from './layers.ts';
import { computedPlanes } from './weights.ts';

/** How a layer's work is shared out. It changes the speed and never the order of a sum. */
export interface Tiling {
  /** The pixels of one thread. Both are even for a layer that pools. */
  readonly columns: number;
  readonly rows: number;
  /** The planes of four output channels that one thread computes. */
  readonly planes: number;
  /** The threads of one workgroup. */
  readonly threads: Size;
}

/** `size` is the layer's own, at capacity. */
export type TilingRule = (layer: Layer, size: Size) => Tiling;

/** With fewer pixels times planes than this, a large GPU gains more from extra threads than from reusing loads. */
const SMALL_LAYER = 200_000;

/** Chosen by timing every layer of the presets on an H100. Larger tiles gained 5% at most, and lost on coarse levels. */
export const defaultTiling: TilingRule = (layer, { width, height }) => {
  const total = computedPlanes(layer);
  if (layer.convolution.kernelSize === 3 || layer.pooled) {
    const planes = width * height * total < SMALL_LAYER ? 1 : Math.min(2, total);
    return { columns: 2, rows: 2, planes, threads: { width: 16, height: 8 } };
  }
  // Memory bounds these layers, so neighbouring threads take neighbouring pixels. The heads have 7 or 14 planes.
  const planes = total % 7 === 0 ? 7 : Math.min(4, total);
  return { columns: 1, rows: 2, planes, threads: { width: 32, height: 4 } };
};
