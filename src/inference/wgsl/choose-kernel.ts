// These choices come from timing every layer of the presets on an H100.
import { type MatrixShape, matrixShape, type Tier } from '../../gpu/device.ts';
import type { Size } from '../../image/image.ts';
import type { LayerKernel } from './layer-kernel.ts';
import { computedPlanes, type Layer } from './layers.ts';
import { matrixKernel } from './matrix-kernel.ts';
import { registerKernel } from './register-kernel.ts';
import { isFolded } from './register-weights.ts';
import type { MatrixTiling, Tiling } from './tiling.ts';

/** `size` is the layer's own, at capacity. */
export type KernelRule = (layer: Layer, size: Size, tier: Tier, device: GPUDevice) => LayerKernel;

/** With fewer pixels times planes than this, a large GPU gains more from extra threads than from reusing loads. */
const SMALL_LAYER = 200_000;
const LARGE_LAYER = 2_000_000;
/** A driver takes 0.5 to 3 s for each matrix kernel, so layers that take microseconds share the smallest tiles. */
const SMALL_MATRIX_LAYER = 400_000;
/** The same for layers with one matrix of output channels, whose rows are all that a larger tile could reuse. */
const SMALL_NARROW_LAYER = 2_100_000;

export const chooseKernel: KernelRule = (layer, size, tier, device) => {
  const elements = size.width * size.height * computedPlanes(layer);
  // Memory bounds the other layers, so matrices would not speed them up.
  return tier === 'matrix' && layer.convolution.kernelSize === 3
    ? matrixKernel(layer, matrixTiling(layer, elements, device))
    : registerKernel(layer, registerTiling(layer, elements), tier);
};

/** All of these fit WebGPU's default limits. Larger tiles gained little, and lost on coarse levels. */
function registerTiling(layer: Layer, elements: number): Tiling {
  const total = computedPlanes(layer);
  if (layer.convolution.kernelSize === 3 || layer.pooled) {
    // A folded weight serves only one pixel in four, so it takes a taller tile to keep the arithmetic busy.
    const isTall = elements >= LARGE_LAYER && layer.source.some((_, part) => isFolded(layer, part));
    return {
      columns: 2,
      rows: isTall ? 4 : 2,
      planes: elements < SMALL_LAYER ? 1 : Math.min(2, total),
      threads: { width: 16, height: 8 },
    };
  }
  // Memory bounds these layers, so neighbouring threads take neighbouring pixels. The heads have 7 or 14 planes.
  const planes = total % 7 === 0 ? 7 : Math.min(4, total);
  return { columns: 1, rows: 2, planes, threads: { width: 32, height: 4 } };
}

/** The largest of these needs 15.2 KiB of workgroup memory, within WebGPU's default. */
function matrixTiling(layer: Layer, elements: number, device: GPUDevice): MatrixTiling {
  const shape = matrixShape(device) as MatrixShape;
  const total = Math.ceil((4 * computedPlanes(layer)) / shape.N);
  const isSmall = elements < (total === 1 ? SMALL_NARROW_LAYER : SMALL_MATRIX_LAYER);
  const matrices = isSmall ? 1 : ([4, 3, 2].find((count) => total % count === 0) ?? 1);
  const subgroupSize = device.adapterInfo.subgroupMaxSize as number;
  const { maxComputeInvocationsPerWorkgroup: invocations, maxComputeWorkgroupSizeX: width } = device.limits;
  const subgroups = Math.min(4, Math.floor(Math.min(invocations, width) / subgroupSize));
  return { shape, subgroupSize, subgroups, rows: isSmall ? 2 : 4, matrices };
}
