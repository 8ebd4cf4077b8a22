import convolution from '../../../shaders/inference/convolution.wgsl';
import type { Tier } from '../../gpu/device.ts';
import { linkShader, type Shader } from '../../gpu/shader.ts';
import { realPrelude } from '../network.ts';
import type { Layer, View } from './layers.ts';
import type { Tiling } from './tiling.ts';
import { BYTES_PER_REAL } from './weights.ts';

const range = (n: number): number[] => Array.from({ length: n }, (_, i) => i);
const grid = (w: number, h: number): [number, number][] =>
  range(h).flatMap((y) => range(w).map((x): [number, number] => [x, y]));

export function sourceName(part: number, term: number): string {
  return `source${part}_${term}`;
}

export function convolutionShader(layer: Layer, tiling: Tiling, tier: Tier): Shader {
  const { columns, rows, planes, threads, store = 'workgroup', partial = false, stageBytes = 8192 } = tiling;
  const k = layer.convolution.kernelSize;
  const rolled = k === 3 && !!tiling.rolled;
  const element = tier === 'f32' ? 'real' : (tiling.element ?? 'real');
  const stride = k === 2 ? 2 : 1;
  const pad = k === 3 ? 1 : 0;
  const kRows = rolled ? 1 : k;
  const ww = (columns - 1) * stride + k;
  const wh = (rows - 1) * stride + kRows;
  const vectors = k * kRows * 4 * planes;
  const block = element === 'real' ? vectors : vectors / 2;
  const blockBytes = vectors * 4 * BYTES_PER_REAL[tier];
  const stage = Math.max(1, Math.min(24, Math.floor(stageBytes / blockBytes)));
  const type = element === 'real' ? 'Channels' : 'vec4u';
  const decls = [
    store === 'workgroup'
      ? `var<storage> weights: array<${type}>;`
      : store === 'storage'
        ? `var<storage> weights: array<array<${type}, ${block}>>;`
        : `var<uniform> weights: array<array<${type}, ${block}>, ${Math.floor(65536 / blockBytes)}>;`,
    ...layer.source.flatMap((sum, p) => sum.map((_, t) => `var<storage> ${sourceName(p, t)}: array<Channels>;`)),
    ...(layer.addend ? ['var<storage> addend: array<Channels>;'] : []),
    ...(layer.pooled ? ['var<storage, read_write> pooled: array<Channels>;'] : []),
  ].map((d, i) => `@group(0) @binding(${4 + i}) ${d}`);
  const pixels = grid(columns, rows);
  const win = grid(ww, wh);
  const sums = range(planes).flatMap((p) => pixels.map(([x, y]) => ({ p, id: `${p}_${x}_${y}` })));
  const axis = (a: string, n: number, extra = ''): string[] =>
    range(n).map(
      (i) =>
        `let raw${a}${i} = corner.${a} * ${stride} + ${i}${extra} - ${pad}; let ${a}${i} = clampedTo(inputSize.${a}, raw${a}${i});`,
    );
  const rep = (i: number, even: boolean): number => (even ? Math.max(0, i - ((i + pad) & 1)) : i);
  const load = (view: View, name: string, x: number, y: number): string =>
    view.upsampled
      ? `${name}[denseIndex(inputSize / 2, local, vec2u(x${rep(x, (columns * stride) % 2 === 0)}, y${rep(y, !rolled && (rows * stride) % 2 === 0)}) / 2)]`
      : `${name}[denseIndex(inputSize, local, vec2u(x${x}, y${y}))]`;
  const parts = layer.source.map((sum, p) => {
    const body = `{ let local = plane${p ? ` - layer.partEnds[${p - 1}]` : ''};\n${win.map(([x, y]) => `in${x}_${y} = ${sum.map((v, t) => load(v, sourceName(p, t), x, y)).join(' + ')};`).join('\n')} }`;
    return p < layer.source.length - 1 ? `if (plane < layer.partEnds[${p}]) ${body}` : body;
  });
  const at = (i: number): string => (store === 'workgroup' ? `staged[slot][${i}]` : `weights[firstBlock + step][${i}]`);
  const acc = partial ? 'part' : 'sum';
  const fmas: string[] = [];
  let n = 0;
  for (const [kx, ky] of grid(k, kRows))
    for (const c of 'xyzw')
      for (const p of range(planes)) {
        if (element === 'real') fmas.push(`let w${n} = ${at(n)};`);
        else {
          if (n % 2 === 0) fmas.push(`let q${n >> 1} = ${at(n >> 1)};`);
          const [a, b] = n % 2 ? 'zw' : 'xy';
          const q = `q${n >> 1}`;
          fmas.push(
            element === 'bitcast'
              ? `let w${n} = bitcast<Channels>(${q}.${a}${b});`
              : `let w${n} = Channels(vec2h(unpack2x16float(${q}.${a})), vec2h(unpack2x16float(${q}.${b})));`,
          );
        }
        for (const [x, y] of pixels) {
          const s = `${acc}${p}_${x}_${y}`;
          const v = `Channels(in${x * stride + kx}_${y * stride + ky}.${c})`;
          fmas.push(partial && n < planes ? `var ${s} = w${n} * ${v};` : `${s} = fma(w${n}, ${v}, ${s});`);
        }
        n++;
      }
  const step = `
let plane = step${rolled ? ' / 3' : ''};
${rolled ? axis('y', wh, ' + step % 3').join('\n') : ''}
${win.map(([x, y]) => `var in${x}_${y}: Channels;`).join(' ')}
${parts.join(' else ')}
${pad ? `if (isAtEdge) {\n${win.map(([x, y]) => `in${x}_${y} = select(Channels(), in${x}_${y}, x${x} == rawx${x} && y${y} == rawy${y});`).join('\n')} }` : ''}
${fmas.join('\n')}
${partial ? sums.map(({ id }) => `sum${id} += part${id};`).join('\n') : ''}`;
  const loop =
    store !== 'workgroup'
      ? `for (var step = 0u; step < steps; step++) { ${step} }`
      : `
for (var first = 0u; first < steps; first += ${stage}) {
  let count = min(${stage}, steps - first);
  workgroupBarrier();
  for (var i = thread; i < count * ${block}; i += ${threads.width * threads.height}) { staged[i / ${block}][i % ${block}] = weights[(firstBlock + first) * ${block} + i]; }
  workgroupBarrier();
  for (var slot = 0u; slot < count; slot++) { let step = first + slot; ${step} }
}`;
  const stores = range(planes).map((p) => {
    const each = pixels.map(([x, y]) => {
      const s = `sum${p}_${x}_${y}`;
      const add = !layer.addend
        ? ''
        : layer.addend.upsampled
          ? ' + addend[denseIndex(size / 2, plane, pixel / 2)]'
          : ' + addend[denseIndex(size, plane, pixel)]';
      const index = layer.shuffle
        ? 'denseIndex(2 * size, plane / 4, 2 * pixel + vec2u(plane % 2, plane / 2 % 2))'
        : 'denseIndex(size, plane, pixel)';
      return `{ let pixel = corner + vec2u(${x}, ${y}); if (all(pixel < size)) { ${s} = activated(${s}${add}); output[${index}] = ${s}; } }`;
    });
    const pools = !layer.pooled
      ? []
      : grid(columns / 2, rows / 2).map(([x, y]) => {
          const [a, b, c, d] = grid(2, 2).map(([i, j]) => `sum${p}_${2 * x + i}_${2 * y + j}`);
          return `{ let pixel = corner / 2 + vec2u(${x}, ${y}); if (all(pixel < size / 2)) { pooled[denseIndex(size / 2, plane, pixel)] = max(max(${a}, ${b}), max(${c}, ${d})); } }`;
        });
    return `if (firstPlane + ${p} < layer.computedPlanes) { let plane = firstPlane + ${p};\n${[...each, ...pools].join('\n')} }`;
  });
  const main = `${decls.join('\n')}
${store === 'workgroup' ? `var<workgroup> staged: array<array<${type}, ${block}>, ${stage}>;` : ''}
@compute @workgroup_size(${threads.width}, ${threads.height})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
let size = run.size >> vec2u(layer.level);
let inputSize = size * ${stride};
let corner = (group.yz * vec2u(${threads.width}, ${threads.height}) + id.xy) * vec2u(${columns}, ${rows});
let isAtEdge = any(corner == vec2u()) || any(corner + vec2u(${columns}, ${rows}) >= size);
let firstPlane = group.x * ${planes};
let steps = layer.inputPlanes${rolled ? ' * 3' : ''};
let firstBlock = group.x * steps;
${axis('x', ww).join('\n')}
${rolled ? '' : axis('y', wh).join('\n')}
${sums.map(({ p, id }) => `var sum${id} = biases[firstPlane + ${p}];`).join('\n')}
${loop}
${stores.join('\n')}
}`;
  return linkShader(`convolution ${k}x${k}`, realPrelude(tier), convolution, main);
}
