import type { Size } from '../../image/image.ts';

/** Four values a pixel, but one of depth. */
export interface GuideValues extends Size {
  readonly albedo: Float32Array;
  readonly normal: Float32Array;
  readonly depth: Float32Array | undefined;
}

/** In pixels. A Gaussian pixel filter spreads an edge about this far. */
const REACH = 2;
const FULL_COVERAGE = 0.95;

/**
 * Renderers average their own albedo for a miss, and a depth of 0 or of one sample, into pixels that are partly
 * background. The denoiser wants an albedo of 1 for a miss and the surface's depth, or outlines come out speckled.
 * Beside the background, a normal's length tells how much of its pixel is covered.
 */
export function mendSilhouettes({ width, height, albedo, normal, depth }: GuideValues): void {
  const coverage = new Float32Array(width * height);
  for (let i = 0; i < coverage.length; i++) {
    coverage[i] = Math.sqrt(normal[4 * i] ** 2 + normal[4 * i + 1] ** 2 + normal[4 * i + 2] ** 2);
  }
  for (let i = 0; i < coverage.length; i++) {
    if (!(coverage[i] > 0 && coverage[i] < FULL_COVERAGE)) continue;
    const [x, y] = [i % width, Math.floor(i / width)];
    let [miss, surface, nearest] = [-1, i, Infinity];
    for (let row = Math.max(y - REACH, 0); row <= Math.min(y + REACH, height - 1); row++) {
      for (let column = Math.max(x - REACH, 0); column <= Math.min(x + REACH, width - 1); column++) {
        const other = row * width + column;
        const distance = (row - y) ** 2 + (column - x) ** 2;
        if (coverage[other] === 0) miss = other;
        if (coverage[other] >= FULL_COVERAGE && distance < nearest) [surface, nearest] = [other, distance];
      }
    }
    if (miss < 0) continue;
    // Blender's normals are short in a mirror of the sky too, where the albedo is already whole.
    for (let c = 0; c < 3; c++) {
      albedo[4 * i + c] = Math.min(albedo[4 * i + c] + (1 - coverage[i]) * (1 - albedo[4 * miss + c]), 1);
    }
    if (depth) depth[i] = depth[surface];
  }
}
