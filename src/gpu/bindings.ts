import { COMPUTE_STAGE } from './flags.ts';

/** One `@group @binding` declaration of a shader. */
export interface BindingDeclaration {
  readonly name: string;
  readonly group: number;
  readonly entry: GPUBindGroupLayoutEntry;
}

const DECLARATION = /@group\((\d+)\)\s*@binding\((\d+)\)\s*var(?:<([^>]*)>)?\s*(\w+)\s*:\s*([^;]+);/g;
const STORAGE_ACCESS = { write: 'write-only', read: 'read-only', read_write: 'read-write' } as const;

/**
 * Every binding that `code` declares, used or not. An automatic layout would drop the unused ones, and what a caller
 * must bind would then change with the shader's body.
 */
export function declaredBindings(code: string, filtered: readonly string[]): BindingDeclaration[] {
  return [...code.matchAll(DECLARATION)].map(([, group, binding, space, name, type]) => ({
    name,
    group: Number(group),
    entry: {
      binding: Number(binding),
      visibility: COMPUTE_STAGE,
      ...resourceLayout(space, type, filtered.includes(name)),
    },
  }));
}

function resourceLayout(
  space: string | undefined,
  type: string,
  isFiltered: boolean,
): Partial<GPUBindGroupLayoutEntry> {
  if (space === 'uniform') return { buffer: { type: 'uniform' } };
  if (space) return { buffer: { type: space.includes('read_write') ? 'storage' : 'read-only-storage' } };
  const [kind, first, second] = type.split(/[<>,\s]+/);
  if (kind === 'sampler') return { sampler: {} };
  const viewDimension = kind.endsWith('_array') ? '2d-array' : '2d';
  if (kind.startsWith('texture_storage')) {
    const access = STORAGE_ACCESS[second as keyof typeof STORAGE_ACCESS];
    return { storageTexture: { format: first as GPUTextureFormat, access, viewDimension } };
  }
  const sampleType = first === 'u32' ? 'uint' : isFiltered ? 'float' : 'unfilterable-float';
  return { texture: { sampleType, viewDimension } };
}
