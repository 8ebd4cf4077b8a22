import fixedPart from '../../../shaders/inference/matrix-kernel.wgsl';
import { linkShader } from '../../gpu/shader.ts';
import { realPrelude } from '../network.ts';
import { branchOnPart, computedArea, declareImages, type LayerKernel, loadPart } from './layer-kernel.ts';
import { computedPlanes, inputPlanes, type Layer } from './layers.ts';
import { storeTile } from './tile-stores.ts';
import type { MatrixTiling } from './tiling.ts';
import { grid, range, sumName, tileSums } from './unroll.ts';
import { forEachKernel } from './weights.ts';

const ENABLES = 'enable subgroups;\nenable chromium_experimental_subgroup_matrix;';
const TAPS = 9;
/** The channels in one element of the kernel's arrays. */
const PAIR = 8;

/**
 * A 3x3 convolution as products of subgroup matrices: M pixels of a row by K input channels, times one tap's K by N
 * weights. The input goes through workgroup memory, K channels a step, where a tap is only an offset.
 */
export function matrixKernel(layer: Layer, tiling: MatrixTiling): LayerKernel {
  const { shape, subgroups, subgroupSize, rows, matrices } = tiling;
  const { M, N, K } = shape;
  const height = subgroups * rows;
  // An odd stride spreads a matrix's rows over the banks of workgroup memory.
  const pixelStride = (Math.max(K, N) / PAIR) | 1;
  const generated = `
    alias Left = subgroup_matrix_left<f16, ${K}, ${M}>;
    alias Right = subgroup_matrix_right<f16, ${N}, ${K}>;
    alias Result = subgroup_matrix_result<f16, ${N}, ${M}>;
    const THREADS = ${subgroups * subgroupSize}u;
    const STRIP = vec2u(${M}, ${height});
    const WINDOW = STRIP + 2;
    const PIXEL_STRIDE = ${pixelStride}u;
    ${declareImages(layer)}
    ${declareStaging(layer, K / 4)}
    ${declareFinish(layer, tiling)}

    @compute @workgroup_size(THREADS)
    fn main(
      @builtin(workgroup_id) group: vec3u,
      @builtin(local_invocation_index) thread: u32,
      @builtin(subgroup_id) subgroup: u32,
    ) {
      let size = run.size >> vec2u(layer.level);
      let origin = ${computedArea(layer).start} + group.yz * STRIP;
      let steps = (layer.inputPlanes + ${K / 4 - 1}) / ${K / 4};
      let firstInput = min(subgroup, ${subgroups - 1}) * ${rows} * WINDOW.x * PIXEL_STRIDE;
      ${grid(matrices, rows)
        .map(([matrix, row]) => `var ${resultName(matrix, row)} = Result();`)
        .join('\n')}
      for (var step = 0u; step < steps; step++) {
        let firstWeight = (group.x * steps + step) * ${(TAPS * matrices * N * K) / PAIR};
        stageInput(size, origin, step * ${K / 4}, thread);
        ${[0, 1, 2].flatMap((tapX) => multiplyColumn(tiling, tapX)).join('\n')}
      }
      ${storeResults(tiling).join('\n')}
    }`;
  return {
    shader: linkShader('matrix convolution 3x3', ENABLES, realPrelude('matrix'), fixedPart, generated),
    weights: packMatrixWeights(layer, tiling),
    groupSize: { width: M, height },
    groupPlanes: (matrices * N) / 4,
  };
}

function resultName(matrix: number, row: number): string {
  return `result${matrix}_${row}`;
}

/** By group of computed channels, step of K input channels, tap, computed channel, then input channel. */
function packMatrixWeights(layer: Layer, { shape: { N, K }, matrices }: MatrixTiling): Float32Array {
  const { weights } = layer.convolution;
  const groupSlots = matrices * N;
  const steps = Math.ceil((4 * inputPlanes(layer)) / K);
  const tapLength = groupSlots * K;
  const packed = new Float32Array(Math.ceil((4 * computedPlanes(layer)) / groupSlots) * steps * TAPS * tapLength);
  forEachKernel(layer, ({ computedSlot, inputSlot, firstTap }) => {
    const block = Math.floor(computedSlot / groupSlots) * steps + Math.floor(inputSlot / K);
    const first = block * TAPS * tapLength + (computedSlot % groupSlots) * K + (inputSlot % K);
    for (let tap = 0; tap < TAPS; tap++) packed[first + tap * tapLength] = weights[firstTap + tap];
  });
  return packed;
}

/** Declares `stageInput`, which fills the tile. Planes past the last repeat it, and have zero weights. */
function declareStaging(layer: Layer, planeCount: number): string {
  const planes = range(planeCount);
  const writes = range(planeCount / 2).map(
    (pair) => `writePair(i * PIXEL_STRIDE + ${pair}, input${2 * pair}, input${2 * pair + 1});`,
  );
  return `
    fn loadInput(inputSize: vec2u, wantedPlane: u32, pixel: vec2u) -> Channels {
      let plane = min(wantedPlane, layer.inputPlanes - 1);
      ${branchOnPart(layer, (part) => [`return ${loadPart(layer, part, () => 'pixel')};`])}
    }

    fn stageInput(size: vec2u, origin: vec2u, firstPlane: u32, thread: u32) {
      workgroupBarrier();
      for (var i = thread; i < WINDOW.x * WINDOW.y; i += THREADS) {
        let pixel = origin + vec2u(i % WINDOW.x, i / WINDOW.x) - 1;
        ${planes.map((plane) => `var input${plane} = Channels();`).join('\n')}
        if (all(pixel < size)) {
          ${planes.map((plane) => `input${plane} = loadInput(size, firstPlane + ${plane}, pixel);`).join('\n')}
        }
        ${writes.join('\n')}
      }
      workgroupBarrier();
    }`;
}

/** Statements for one column of the kernel. Its three taps share their rows of input. A loop here halves the speed. */
function multiplyColumn({ shape: { N, K }, rows, matrices }: MatrixTiling, tapX: number): string[] {
  const lefts = range(rows + 2).map((row) => {
    const offset = `firstInput + (${row} * WINDOW.x + ${tapX}) * PIXEL_STRIDE`;
    return `let left${row} = subgroupMatrixLoad<Left, row_major>(&tile, ${offset}, PIXEL_STRIDE);`;
  });
  const products = grid(matrices, 3).flatMap(([matrix, tapY]) => {
    const right = `right${tapY}_${matrix}`;
    const offset = (((3 * tapY + tapX) * matrices + matrix) * N * K) / PAIR;
    return [
      `let ${right} = subgroupMatrixLoad<Right, col_major>(&weights, firstWeight + ${offset}, ${K / PAIR});`,
      ...range(rows).map((row) => {
        const result = resultName(matrix, row);
        return `${result} = subgroupMatrixMultiplyAccumulate(left${row + tapY}, ${right}, ${result});`;
      }),
    ];
  });
  return ['{', ...lefts, ...products, '}'];
}

/** A matrix's elements cannot be read, so results pass through the tile. Small subgroups leave some over, unused. */
function storeResults({ shape: { N }, subgroups, rows, matrices }: MatrixTiling): string[] {
  return range(matrices).flatMap((matrix) => [
    'workgroupBarrier();',
    `if (subgroup < ${subgroups}) {`,
    ...range(rows).map((row) => {
      const offset = `(subgroup * ${rows} + ${row}) * STRIP.x * PIXEL_STRIDE`;
      return `subgroupMatrixStore<row_major>(&tile, ${offset}, ${resultName(matrix, row)}, PIXEL_STRIDE);`;
    }),
    '}',
    'workgroupBarrier();',
    `finish(size, origin, (group.x * ${matrices} + ${matrix}) * ${N / 4}, thread);`,
  ]);
}

/** Declares `finish`, which stores the N channels in the tile: a thread takes a pixel, or half of a 2x2 block. */
function declareFinish(layer: Layer, { shape: { N } }: MatrixTiling): string {
  const side = layer.pooled ? 2 : 1;
  const tile = { columns: side, rows: side, planes: N / 4 / side };
  const sums = tileSums(tile).map(([plane, x, y]) => {
    const sum = `readPlane(first + (${y} * STRIP.x + ${x}) * PIXEL_STRIDE, tilePlane + ${plane})`;
    return `var ${sumName(plane, x, y)} = ${sum} + biases[firstPlane + ${plane}];`;
  });
  return `
    fn finish(size: vec2u, origin: vec2u, matrixPlane: u32, thread: u32) {
      const BLOCKS = STRIP / ${side};
      for (var item = thread; item < BLOCKS.x * BLOCKS.y * ${side}; item += THREADS) {
        let place = vec2u(item % BLOCKS.x, item / BLOCKS.x % BLOCKS.y) * ${side};
        let tilePlane = ${layer.pooled ? `item / (BLOCKS.x * BLOCKS.y) * ${tile.planes}` : '0u'};
        let corner = origin + place;
        let firstPlane = matrixPlane + tilePlane;
        let first = (place.y * STRIP.x + place.x) * PIXEL_STRIDE;
        ${sums.join('\n')}
        ${storeTile(layer, tile).join('\n')}
      }
    }`;
}
