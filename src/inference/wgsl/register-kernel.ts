import fixedPart from '../../../shaders/inference/register-kernel.wgsl';
import type { Tier } from '../../gpu/device.ts';
import { linkShader } from '../../gpu/shader.ts';
import { realPrelude } from '../network.ts';
import { branchOnPart, computedArea, declareImages, type LayerKernel } from './layer-kernel.ts';
import type { Layer } from './layers.ts';
import { blockTaps, FOLDED_SIDE, isFolded, packRegisterWeights } from './register-weights.ts';
import { inputWindow, loadWindow, locateWindow } from './tile-loads.ts';
import { storeTile } from './tile-stores.ts';
import type { Tiling } from './tiling.ts';
import { grid, inputName, range, sumName, tileSums } from './unroll.ts';
import { bytesPerElement } from './weights.ts';

/** Workgroup memory is zeroed at each launch and limits occupancy, so a workgroup takes no more than it can use. */
const STAGED_BYTES = 8192;
const MAX_STAGED_PLANES = 24;

/** The pixels of a tile that one tap's weights apply to, each with the input that it multiplies. */
type TapUses = { readonly x: number; readonly y: number; readonly input: string }[];

/** A convolution in plain arithmetic: each thread keeps a tile of sums in registers. */
export function registerKernel(layer: Layer, tiling: Tiling, tier: Tier): LayerKernel {
  const { columns, rows, planes, threads } = tiling;
  const { kernelSize } = layer.convolution;
  const window = inputWindow(layer, tiling);
  const blockLength = blockTaps(layer) * 4 * planes;
  const stagedPlanes = Math.floor(STAGED_BYTES / (blockLength * bytesPerElement(tier)));
  const sums = tileSums(tiling).map(([plane, x, y]) => `var ${sumName(plane, x, y)} = biases[firstPlane + ${plane}];`);
  // Summing a plane's products apart from the growing total halves f16's rounding error, for 1% of the time.
  const hasSubtotals = tier !== 'f32' && kernelSize === 3;
  const addPlane = branchOnPart(layer, (part) => {
    const taps = isFolded(layer, part) ? foldedTaps(tiling) : plainTaps(tiling, kernelSize, window.stride);
    return [...loadWindow(layer, part, window), ...accumulate(taps, planes, hasSubtotals)];
  });
  const generated = `
    const THREADS = vec2u(${threads.width}, ${threads.height});
    const TILE = vec2u(${columns}, ${rows});
    const BLOCK_LENGTH = ${blockLength}u;
    const STAGED_PLANES = ${Math.min(stagedPlanes, MAX_STAGED_PLANES)}u;
    ${declareImages(layer)}

    @compute @workgroup_size(THREADS.x, THREADS.y)
    fn main(
      @builtin(workgroup_id) group: vec3u,
      @builtin(local_invocation_id) threadInGroup: vec3u,
      @builtin(local_invocation_index) thread: u32,
    ) {
      let size = run.size >> vec2u(layer.level);
      let corner = ${computedArea(layer).start} + (group.yz * THREADS + threadInGroup.xy) * TILE;
      let isAtEdge = any(corner == vec2u()) || any(corner + TILE >= size);
      let firstPlane = group.x * ${planes};
      ${locateWindow(window).join('\n')}
      ${sums.join('\n')}
      for (var first = 0u; first < layer.inputPlanes; first += STAGED_PLANES) {
        let count = min(STAGED_PLANES, layer.inputPlanes - first);
        stageWeights(group.x * layer.inputPlanes + first, count, thread);
        for (var slot = 0u; slot < count; slot++) {
          let plane = first + slot;
          ${addPlane}
        }
      }
      ${storeTile(layer, tiling).join('\n')}
    }`;
  return {
    shader: linkShader(`convolution ${kernelSize}x${kernelSize}`, realPrelude(tier), fixedPart, generated),
    weights: packRegisterWeights(layer, planes),
    groupSize: { width: columns * threads.width, height: rows * threads.height },
    groupPlanes: planes,
  };
}

function plainTaps({ columns, rows }: Tiling, kernelSize: number, stride: number): TapUses[] {
  return grid(kernelSize, kernelSize).map(([tapX, tapY]) =>
    grid(columns, rows).map(([x, y]) => ({ x, y, input: inputName(x * stride + tapX, y * stride + tapY) })),
  );
}

/** The corners of a pixel's 3x3 window lie in the four coarse pixels that it sees. */
function foldedTaps({ columns, rows }: Tiling): TapUses[] {
  return grid(FOLDED_SIDE, FOLDED_SIDE).map(([tapX, tapY]) =>
    grid(columns, rows)
      .filter(([x, y]) => x % 2 === tapX >> 1 && y % 2 === tapY >> 1)
      .map(([x, y]) => ({ x, y, input: inputName(x + 2 * (tapX % 2), y + 2 * (tapY % 2)) })),
  );
}

/** Statements that add one input plane's products to the tile. Each weight is read once, for all of its pixels. */
function accumulate(taps: readonly TapUses[], planes: number, hasSubtotals: boolean): string[] {
  const statements: string[] = [];
  const begun = new Set<string>();
  let index = 0;
  for (const uses of taps) {
    for (const channel of 'xyzw') {
      for (const plane of range(planes)) {
        const weight = `weight${index}`;
        statements.push(`let ${weight} = staged[slot][${index++}];`);
        for (const { x, y, input } of uses) {
          const sum = sumName(plane, x, y);
          const target = hasSubtotals ? `sub${sum}` : sum;
          const factor = `Channels(${input}.${channel})`;
          if (hasSubtotals && !begun.has(sum)) statements.push(`var ${target} = ${weight} * ${factor};`);
          else statements.push(`${target} = fma(${weight}, ${factor}, ${target});`);
          begun.add(sum);
        }
      }
    }
  }
  return hasSubtotals ? [...statements, ...[...begun].map((sum) => `${sum} += sub${sum};`)] : statements;
}
