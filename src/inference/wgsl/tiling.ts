// How a layer's work is shared out. It changes the speed and never the order of a sum.
import type { MatrixShape } from '../../gpu/device.ts';
import type { Size } from '../../image/image.ts';

/** What one thread computes. */
export interface Tile {
  /** Both are even for a layer that pools, and for a 3x3 kernel over an upsampled image. */
  readonly columns: number;
  readonly rows: number;
  /** Planes of four output channels. */
  readonly planes: number;
}

export interface Tiling extends Tile {
  /** The threads of one workgroup. */
  readonly threads: Size;
}

/** A workgroup computes a strip `shape.M` pixels wide, in which each subgroup takes some rows. */
export interface MatrixTiling {
  readonly shape: MatrixShape;
  /** The largest that the device may use. */
  readonly subgroupSize: number;
  readonly subgroups: number;
  /** The rows of one subgroup: an even number. */
  readonly rows: number;
  /** The matrices of `shape.N` output channels that each row has. */
  readonly matrices: number;
}
