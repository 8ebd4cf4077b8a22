import convolution from '../../../shaders/inference/convolution.wgsl';
import type { Tier } from '../../gpu/device.ts';
import { linkShader, type Shader } from '../../gpu/shader.ts';
import { realPrelude } from '../network.ts';
import type { Layer } from './layers.ts';
import { inputWindow, loadWindow, locateWindow, sourceName } from './tile-loads.ts';
import { storeTile } from './tile-stores.ts';
import type { Tiling } from './tiling.ts';
import { grid, inputName, range, sumName } from './unroll.ts';
import { BYTES_PER_REAL } from './weights.ts';

/** convolution.wgsl takes the bindings below this one. */
const FIRST_FREE_BINDING = 5;
/** Workgroup memory is zeroed at each launch and limits occupancy, so a workgroup takes no more than it can use. */
const STAGED_BYTES = 8192;
const MAX_STAGED_PLANES = 24;

/** The kernel of a layer. Its text depends on the layer's form and tiling, and not on its size or channel counts. */
export function convolutionShader(layer: Layer, tiling: Tiling, tier: Tier): Shader {
  const { columns, rows, planes, threads } = tiling;
  const { kernelSize } = layer.convolution;
  const window = inputWindow(layer, tiling);
  const blockLength = kernelSize ** 2 * 4 * planes;
  const stagedPlanes = Math.floor(STAGED_BYTES / (blockLength * 4 * BYTES_PER_REAL[tier]));
  const sums = tileOf(tiling).map(([plane, x, y]) => `var ${sumName(plane, x, y)} = biases[firstPlane + ${plane}];`);
  const generated = `
    const THREADS = vec2u(${threads.width}, ${threads.height});
    const TILE = vec2u(${columns}, ${rows});
    const BLOCK_LENGTH = ${blockLength}u;
    const STAGED_PLANES = ${Math.min(stagedPlanes, MAX_STAGED_PLANES)}u;
    ${declareBindings(layer).join('\n')}

    @compute @workgroup_size(THREADS.x, THREADS.y)
    fn main(
      @builtin(workgroup_id) group: vec3u,
      @builtin(local_invocation_id) threadInGroup: vec3u,
      @builtin(local_invocation_index) thread: u32,
    ) {
      let size = run.size >> vec2u(layer.level);
      let corner = (group.yz * THREADS + threadInGroup.xy) * TILE;
      let isAtEdge = any(corner == vec2u()) || any(corner + TILE >= size);
      let firstPlane = group.x * ${planes};
      ${locateWindow(window).join('\n')}
      ${sums.join('\n')}
      for (var first = 0u; first < layer.inputPlanes; first += STAGED_PLANES) {
        let count = min(STAGED_PLANES, layer.inputPlanes - first);
        stageWeights(group.x * layer.inputPlanes + first, count, thread);
        for (var slot = 0u; slot < count; slot++) {
          let plane = first + slot;
          ${loadWindow(layer, window).join('\n')}
          ${accumulatePlane(kernelSize, window.stride, tiling, tier).join('\n')}
        }
      }
      ${storeTile(layer, tiling).join('\n')}
    }`;
  return linkShader(`convolution ${kernelSize}x${kernelSize}`, realPrelude(tier), convolution, generated);
}

function declareBindings({ source, addend, pooled }: Layer): string[] {
  const variables = source.flatMap((sum, part) => sum.map((_, term) => `var<storage> ${sourceName(part, term)}`));
  if (addend) variables.push('var<storage> addend');
  if (pooled) variables.push('var<storage, read_write> pooled');
  return variables.map((variable, i) => `@group(0) @binding(${FIRST_FREE_BINDING + i}) ${variable}: array<Channels>;`);
}

/** Every `[plane, x, y]` that one thread computes. */
function tileOf({ columns, rows, planes }: Tiling): number[][] {
  return range(planes).flatMap((plane) => grid(columns, rows).map(([x, y]) => [plane, x, y]));
}

/** Statements that add one input plane's products to the tile. Each weight is read once, for all of the pixels. */
function accumulatePlane(kernelSize: number, stride: number, tiling: Tiling, tier: Tier): string[] {
  // Summing a plane's 36 products apart from the growing total nearly halves f16's rounding error, for 1% of the time.
  const hasSubtotals = tier === 'f16' && kernelSize === 3;
  const statements: string[] = [];
  let index = 0;
  for (const [tapX, tapY] of grid(kernelSize, kernelSize)) {
    for (const channel of 'xyzw') {
      for (const plane of range(tiling.planes)) {
        const weight = `weight${index}`;
        const startsSubtotal = hasSubtotals && index < tiling.planes;
        statements.push(`let ${weight} = staged[slot][${index++}];`);
        for (const [x, y] of grid(tiling.columns, tiling.rows)) {
          const sum = (hasSubtotals ? 'sub' : '') + sumName(plane, x, y);
          const input = `Channels(${inputName(x * stride + tapX, y * stride + tapY)}.${channel})`;
          statements.push(
            startsSubtotal ? `var ${sum} = ${weight} * ${input};` : `${sum} = fma(${weight}, ${input}, ${sum});`,
          );
        }
      }
    }
  }
  const totals = hasSubtotals ? tileOf(tiling).map(([plane, x, y]) => sumName(plane, x, y)) : [];
  return [...statements, ...totals.map((sum) => `${sum} += sub${sum};`)];
}
