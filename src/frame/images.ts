/** What the primary rays saw. Each is at least as large as the frame. */
export interface Guides {
  /** rgb: reflectance in [0, 1]; 1 for the background and for emitters. a: the reactive factor, 0 to 1. */
  readonly albedo: GPUTexture;
  /** xyz: the world-space shading normal, facing the viewer; shorter than 1 where averaged, 0 for the background. */
  readonly normal: GPUTexture;
  /**
   * xy: current minus previous position in UV, without jitter, y down. z: the depth that this surface had last frame,
   * or -1 if it has no history. w: its depth now. Depths are `log2(1 + view depth)`, and 64 for the background.
   */
  readonly motion: GPUTexture;
  /** r32uint: which object is seen, 0 for the background. Stable between frames. */
  readonly objectId?: GPUTexture;
}

/** What the paths found. */
export interface Samples {
  /** The mean of each pixel's samples: linear, no exposure, alpha premultiplied. May be NaN, infinite or negative. */
  readonly radiance: GPUTexture;
  /** r32uint: the samples really traced in each pixel. 0 means unknown, not black. */
  readonly counts: GPUTexture;
}

/** How many samples each pixel is to get. */
export interface SampleRequest {
  /** r32uint. */
  readonly counts: GPUTexture;
  /** The sum of the counts. */
  readonly total: number;
  /** No count is larger. */
  readonly maxCount: number;
}

/** Where in a pixel rays start: spread over its area, or all at its jittered centre, as a rasteriser samples it. */
export type PixelSampling = 'area' | 'point';
