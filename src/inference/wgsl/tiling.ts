import type { Tier } from '../../gpu/device.ts';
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
  readonly store?: 'workgroup' | 'storage' | 'uniform';
  readonly element?: 'real' | 'bitcast' | 'unpack';
  readonly rolled?: boolean;
  readonly partial?: boolean;
  readonly stageBytes?: number;
}

/** `size` is the layer's own, at capacity. */
export type TilingRule = (layer: Layer, size: Size, tier: Tier) => Tiling;

/** About two warps for each scheduler of a large GPU. */
const ENOUGH_THREADS = 30_000;

/** The largest tile that still leaves enough threads: a large one reuses each loaded value more often. */
export const defaultTiling: TilingRule = (layer, { width, height }) => {
  const total = computedPlanes(layer);
  const planes = [4, 2].find((n) => total >= n && (width * height * total) / (4 * n) >= ENOUGH_THREADS) ?? 1;
  if (layer.convolution.kernelSize === 3 || layer.pooled) {
    return { columns: 2, rows: 2, planes, threads: { width: 16, height: 8 } };
  }
  return { columns: 1, rows: 4, planes, threads: { width: 32, height: 4 } };
};
