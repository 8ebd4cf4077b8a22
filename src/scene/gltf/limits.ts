import { Accessor, type GLTF, Primitive } from '@gltf-transform/core';
import { SteadylightError } from '../../error.ts';

const MERGE = 'Merge small meshes.';
const SIMPLIFY = 'Simplify the meshes, or instance those that repeat.';

/** The most of each thing, and the remedy. Each is counted from the JSON, before anything is decoded or allocated. */
const LIMITS = {
  triangles: [2 ** 26, SIMPLIFY],
  // As floats, this many take 2 GiB.
  'numbers of geometry and animation': [2 ** 29, SIMPLIFY],
  'nodes and instances': [2 ** 20, MERGE],
  objects: [2 ** 20, MERGE],
  'primitives and morph targets': [2 ** 20, MERGE],
  'accessors, meshes, channels and other parts': [2 ** 21, MERGE],
  'choices of material, one for each object and variant': [2 ** 26, 'Drop some variants.'],
  materials: [2 ** 16, 'Merge those that are alike.'],
  images: [2 ** 13, 'Join them into atlases.'],
  'bytes of embedded images': [2 ** 31, 'Shrink them.'],
} as const;

export function checkLimit(what: keyof typeof LIMITS, count: number): void {
  const [most, remedy] = LIMITS[what];
  if (count > most)
    throw new SteadylightError('limit', `The file has ${count} ${what}; the limit is ${most}. ${remedy}`);
}

/** Comes before any work for each part. */
export function checkPartCounts(json: GLTF.IGLTF): void {
  const { nodes = [], materials = [], images = [], animations = [], meshes = [] } = json;
  checkLimit('nodes and instances', nodes.length);
  checkLimit('materials', materials.length);
  checkLimit('images', images.length);
  const primitives = meshes.flatMap((mesh) => mesh.primitives ?? []);
  checkLimit(
    'primitives and morph targets',
    sumOver(primitives, ({ targets = [] }) => 1 + targets.length),
  );
  const lists = [...Object.values(json), ...animations.flatMap(({ channels, samplers }) => [channels, samplers])];
  const parts = sumOver(lists, (list) => (Array.isArray(list) && list !== nodes ? list.length : 0));
  checkLimit('accessors, meshes, channels and other parts', parts);
}

/** Parts can share data, so a small file can unfold into more than memory holds. Its references must be in range. */
export function checkUnfoldedSize(json: GLTF.IGLTF): void {
  const { accessors = [], meshes = [], nodes = [], images = [], bufferViews = [] } = json;
  const countOf = (accessor?: number): number => (accessor === undefined ? 0 : accessors[accessor].count);
  const cornersOf = ({ indices, attributes }: GLTF.IMeshPrimitive): number => countOf(indices ?? attributes?.POSITION);
  const instancesOf = ({ extensions }: GLTF.INode): number => {
    const batch = extensions?.EXT_mesh_gpu_instancing as { attributes?: Record<string, number> } | undefined;
    return countOf(Object.values(batch?.attributes ?? {})[0]);
  };
  const trianglesOf = (primitive: GLTF.IMeshPrimitive): number => {
    const { TRIANGLES } = Primitive.Mode;
    const { mode = TRIANGLES } = primitive;
    if (mode < TRIANGLES) return 0;
    return mode === TRIANGLES ? Math.floor(cornersOf(primitive) / 3) : Math.max(cornersOf(primitive) - 2, 0);
  };
  // Vertices that a primitive does not use are dropped.
  const numbersOf = (primitive: GLTF.IMeshPrimitive): number =>
    sumOver(
      [primitive.attributes, ...(primitive.targets ?? [])].flatMap((set) => Object.values(set ?? {})),
      (at) => Math.min(countOf(at), cornersOf(primitive)) * Accessor.getElementSize(accessors[at].type),
    );
  const objectsOf = (node: GLTF.INode): number =>
    node.mesh === undefined ? 0 : (meshes[node.mesh].primitives?.length ?? 0) * (instancesOf(node) || 1);
  const bytesOf = ({ bufferView }: GLTF.IImage): number =>
    bufferView === undefined ? 0 : bufferViews[bufferView].byteLength;

  const primitives = meshes.flatMap((mesh) => mesh.primitives ?? []);
  checkLimit('nodes and instances', nodes.length + sumOver(nodes, instancesOf));
  const objects = sumOver(nodes, objectsOf);
  const { variants = [] } = (json.extensions?.KHR_materials_variants ?? {}) as { variants?: unknown[] };
  checkLimit('objects', objects);
  checkLimit('choices of material, one for each object and variant', objects * variants.length);
  checkLimit('triangles', sumOver(primitives, trianglesOf));
  checkLimit('numbers of geometry and animation', sumOver(primitives, numbersOf));
  checkLimit('bytes of embedded images', sumOver(images, bytesOf));
}

function sumOver<T>(items: readonly T[], countOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + countOf(item), 0);
}
