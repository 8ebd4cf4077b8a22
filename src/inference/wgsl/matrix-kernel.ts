import layerShader from '../../../shaders/inference/layer.wgsl';
import { linkShader } from '../../gpu/shader.ts';
import { realPrelude } from '../network.ts';
import { branchOnPart, declareImages, type LayerKernel, loadPart } from './layer-kernel.ts';
import { computedPlanes, inputPlanes, type Layer } from './layers.ts';
import { storeTile } from './tile-stores.ts';
import type { MatrixTiling } from './tiling.ts';
import { grid, range, sumName, tileSums } from './unroll.ts';
import { forEachKernel } from './weights.ts';

export function matrixKernel(layer: Layer, tiling: MatrixTiling): LayerKernel {
  const { shape, subgroups, subgroupSize, rows, matrices, direct, prefetch, padded, byPixel } = tiling;
  const { M, N, K } = shape;
  const threads = subgroups * subgroupSize;
  const height = subgroups * rows;
  const depth = K / 4;
  const pixelStride = Math.max(K, N) / 4 + (padded && K === 16 ? 2 : 0);
  const windowPixels = (M + 2) * (height + 2);
  // In units of 8 halves.
  const channelStride = direct ? K / 8 : ((9 * K) / 8) | 1;
  const tapStride = direct ? (matrices * N * K) / 8 : K / 8;
  const blockLength = direct ? 9 * tapStride : matrices * N * channelStride;
  const groupSlots = matrices * N;
  const steps = Math.ceil(inputPlanes(layer) / depth);
  const weights = new Float32Array(Math.ceil((4 * computedPlanes(layer)) / groupSlots) * steps * blockLength * 8);
  forEachKernel(layer, ({ computedSlot, inputSlot, firstTap }) => {
    const block = Math.floor(computedSlot / groupSlots) * steps + Math.floor(inputSlot / K);
    const first = 8 * (block * blockLength + (computedSlot % groupSlots) * channelStride) + (inputSlot % K);
    for (let tap = 0; tap < 9; tap++) weights[first + 8 * tap * tapStride] = layer.convolution.weights[firstTap + tap];
  });
  const lanes = byPixel ? 1 : depth;
  const spots = range(Math.ceil((windowPixels * lanes) / threads));
  const subs = range(depth / lanes);
  const fetch = (step: string): string =>
    subs
      .map(
        (s) => `{ let plane = (${step}) * ${depth} + thread % ${lanes} + ${s};
      ${spots.map((i) => `next${i}_${s} = Channels();`).join('\n')}
      if (plane < layer.inputPlanes) { ${branchOnPart(layer, (part) => spots.map((i) => `next${i}_${s} = ${loadPart(layer, part, () => `pixel${i}`)};`))} } }`,
      )
      .join('\n');
  const copies = range(Math.ceil(blockLength / threads));
  const products = range(3).flatMap((x) => [
    ...range(rows + 2).map(
      (y) =>
        `let left${x}_${y} = subgroupMatrixLoad<Left, row_major>(&tile, windowOffset + ${(y * (M + 2) + x) * pixelStride}, ${pixelStride});`,
    ),
    ...grid(matrices, 3).flatMap(([m, y]) => [
      `let right${x}_${y}_${m} = subgroupMatrixLoad<Right, col_major>(${direct ? '&weights, block + ' : '&staged, '}${m * N * channelStride + (3 * y + x) * tapStride}, ${channelStride});`,
      ...range(rows).map(
        (r) =>
          `result${m}_${r} = subgroupMatrixMultiplyAccumulate(left${x}_${r + y}, right${x}_${y}_${m}, result${m}_${r});`,
      ),
    ]),
  ]);
  const side = layer.pooled ? 2 : 1;
  const tile = { columns: side, rows: side, planes: N / 4 / side };
  const across = M / side;
  const down = height / side;
  const stores = range(matrices).map(
    (m) => `
    workgroupBarrier();
    if (subgroup < ${subgroups}) {
      ${range(rows)
        .map(
          (r) =>
            `subgroupMatrixStore<row_major>(&tile, (subgroup * ${rows} + ${r}) * ${M * pixelStride}, result${m}_${r}, ${pixelStride});`,
        )
        .join('\n')}
    }
    workgroupBarrier();
    finish(size, origin, (group.x * ${matrices} + ${m}) * ${N / 4}, thread);`,
  );
  const generated = `
    alias Left = subgroup_matrix_left<f16, ${K}, ${M}>;
    alias Right = subgroup_matrix_right<f16, ${N}, ${K}>;
    alias Result = subgroup_matrix_result<f16, ${N}, ${M}>;
    @group(0) @binding(4) var<storage> weights: array<vec4u>;
    ${declareImages(layer)}
    ${direct ? '' : `var<workgroup> staged: array<vec4u, ${blockLength}>;`}
    var<workgroup> tile: array<Channels, ${windowPixels * pixelStride}>;
    fn finish(size: vec2u, origin: vec2u, matrixPlane: u32, thread: u32) {
      for (var item = thread; item < ${across * down * side}; item += ${threads}) {
        let local = vec2u(item % ${across}, item / ${across} % ${down}) * ${side};
        let localPlane = item / ${across * down} * ${tile.planes};
        let corner = origin + local;
        let firstPlane = matrixPlane + localPlane;
        let first = (local.y * ${M} + local.x) * ${pixelStride} + localPlane;
        ${tileSums(tile)
          .map(
            ([p, x, y]) =>
              `var ${sumName(p, x, y)} = tile[first + ${(y * M + x) * pixelStride + p}] + biases[firstPlane + ${p}];`,
          )
          .join('\n')}
        ${storeTile(layer, tile).join('\n')}
      }
    }
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) subgroup: u32) {
      let size = run.size >> vec2u(layer.level);
      let inputSize = size;
      let origin = group.yz * vec2u(${M}, ${height});
      let steps = (layer.inputPlanes + ${depth - 1}) / ${depth};
      let windowOffset = min(subgroup, ${subgroups - 1}) * ${rows * (M + 2) * pixelStride};
      ${spots
        .map(
          (i) => `let spot${i} = thread / ${lanes} + ${(i * threads) / lanes};
        let raw${i} = origin + vec2u(spot${i} % ${M + 2}, spot${i} / ${M + 2}) - 1;
        let pixel${i} = vec2u(clampedTo(size.x, raw${i}.x), clampedTo(size.y, raw${i}.y));
        ${subs.map((s) => `var next${i}_${s}: Channels;`).join(' ')}`,
        )
        .join('\n')}
      ${grid(matrices, rows)
        .map(([m, r]) => `var result${m}_${r} = Result();`)
        .join('\n')}
      ${prefetch ? fetch('0u') : ''}
      for (var step = 0u; step < steps; step++) {
        let block = (group.x * steps + step) * ${blockLength};
        ${prefetch ? '' : fetch('step')}
        ${direct ? '' : copies.map((i) => `let copy${i} = weights[block + min(thread + ${i * threads}, ${blockLength - 1})];`).join('\n')}
        workgroupBarrier();
        ${spots.map((i) => `if (${((i + 1) * threads) / lanes <= windowPixels ? 'true' : `spot${i} < ${windowPixels}`}) { ${subs.map((s) => `tile[spot${i} * ${pixelStride} + thread % ${lanes} + ${s}] = select(Channels(), next${i}_${s}, all(raw${i} < size));`).join('\n')} }`).join('\n')}
        ${direct ? '' : copies.map((i) => `if (${(i + 1) * threads <= blockLength ? 'true' : `thread + ${i * threads} < ${blockLength}`}) { staged[thread + ${i * threads}] = copy${i}; }`).join('\n')}
        workgroupBarrier();
        ${prefetch ? fetch('step + 1') : ''}
        ${products.join('\n')}
      }
      ${stores.join('\n')}
    }`;
  const enables = 'enable subgroups;\nenable chromium_experimental_subgroup_matrix;';
  return {
    shader: linkShader('matrix convolution 3x3', enables, realPrelude('matrix'), layerShader, generated),
    weights,
    groupSize: { width: M, height },
    groupPlanes: groupSlots / 4,
  };
}
