import type { Shader } from '../../gpu/shader.ts';
import type { Size } from '../../image/image.ts';
import type { Layer } from './layers.ts';

/** All that it takes to run one layer, short of GPU objects. */
export interface LayerKernel {
  /** Its text depends on the layer's form and tiling, and not on its size or channel counts, so layers share it. */
  readonly shader: Shader;
  readonly weights: Float32Array;
  /** The pixels and the planes of four output channels that one workgroup computes. */
  readonly groupSize: Size;
  readonly groupPlanes: number;
}

/** layer.wgsl and each kernel's weights take the bindings below this one. */
const FIRST_FREE_BINDING = 5;

/** The binding of one term of one part of a layer's source. */
export function sourceName(part: number, term: number): string {
  return `source${part}_${term}`;
}

/** Declares the images that only some layers have. */
export function declareImages({ source, addend, output, pooled }: Layer): string {
  const variables = source.flatMap((sum, part) => sum.map((_, term) => `var<storage> ${sourceName(part, term)}`));
  if (addend && addend.activation !== output) variables.push('var<storage> addend');
  if (pooled) variables.push('var<storage, read_write> pooled');
  return variables
    .map((variable, i) => `@group(0) @binding(${FIRST_FREE_BINDING + i}) ${variable}: array<Channels>;`)
    .join('\n');
}

/** Runs the statements of whichever part of the concatenation holds `plane`. There it is called `partPlane`. */
export function branchOnPart({ source }: Layer, statementsOf: (part: number) => string[]): string {
  const branches = source.map((_, part) => {
    const condition = part < source.length - 1 ? `if (plane < layer.partEnds[${part}])` : '';
    const partPlane = part > 0 ? `plane - layer.partEnds[${part - 1}]` : 'plane';
    return [`${condition} {`, `let partPlane = ${partPlane};`, ...statementsOf(part), '}'].join('\n');
  });
  return branches.join(' else ');
}

/** The index of an element in the image whose stored rows are the member `rows` of `Layer`. */
export function indexIn({ isBanded }: Layer, rows: string, size: string, plane: string, pixel: string): string {
  return `${isBanded ? `storedIndex(layer.${rows}, ` : 'denseIndex('}${size}, ${plane}, ${pixel})`;
}

/** The first pixel that a dispatch computes, and the end of those that it stores. */
export function computedArea({ isBanded }: Layer): { readonly start: string; readonly end: string } {
  return isBanded
    ? { start: 'vec2u(0, layer.rows.x)', end: 'vec2u(size.x, min(size.y, layer.rows.y))' }
    : { start: 'vec2u()', end: 'size' };
}

/** The value of `partPlane` at a pixel of the layer's input. `pixelOf` gives that pixel as an expression. */
export function loadPart(layer: Layer, part: number, pixelOf: (upsampled: boolean) => string): string {
  const viewsBefore = layer.source.slice(0, part).flat().length;
  const terms = layer.source[part].map(({ upsampled }, term) => {
    const half = upsampled ? ' / 2' : '';
    const rows = `sourceRows[${viewsBefore + term}].xy`;
    const index = indexIn(layer, rows, `inputSize${half}`, 'partPlane', pixelOf(upsampled) + half);
    return `${sourceName(part, term)}[${index}]`;
  });
  return terms.join(' + ');
}
