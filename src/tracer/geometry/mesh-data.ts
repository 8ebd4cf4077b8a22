import type { Work } from '../../bvh/slices.ts';
import { encodeHalf } from '../../half.ts';
import { boundsOf, diagonalOf } from '../../scene/bounds.ts';
import { isDeformed } from '../../scene/posed-vertices.ts';
import type { Primitive, Scene } from '../../scene/scene.ts';

/** Positions in mesh.wgsl's `meshData`, in elements of 16 bytes. */
export interface MeshRange {
  readonly firstTriangle: number;
  readonly firstVertex: number;
}

export interface MeshLayout {
  readonly bytes: number;
  /** The primitives that some object draws. */
  readonly ofPrimitive: ReadonlyMap<number, MeshRange>;
  /** A deformed object has its own copy of its primitive's vertices. */
  readonly ofObject: readonly MeshRange[];
}

export function vertexCount({ positions }: Primitive): number {
  return positions.length / 3;
}

export function vertexStride({ uvSets, colors, tangents }: Primitive): number {
  if (colors || uvSets.length > 1) return 3;
  return tangents || uvSets.length > 0 ? 2 : 1;
}

export function layOutMeshes(scene: Scene): MeshLayout {
  let length = 0;
  const reserve = (elements: number): number => {
    length += elements;
    return length - elements;
  };
  const ofPrimitive = new Map<number, MeshRange>();
  const ofObject = scene.objects.map((object) => {
    const primitive = scene.primitives[object.primitive];
    const vertexElements = vertexCount(primitive) * vertexStride(primitive);
    const shared = ofPrimitive.get(object.primitive) ?? {
      firstTriangle: reserve(primitive.indices.length / 3),
      firstVertex: reserve(vertexElements),
    };
    ofPrimitive.set(object.primitive, shared);
    return isDeformed(scene, object) ? { ...shared, firstVertex: reserve(vertexElements) } : shared;
  });
  return { bytes: 16 * length, ofPrimitive, ofObject };
}

export function* packMeshes(scene: Scene, layout: MeshLayout): Work<Uint32Array<ArrayBuffer>> {
  const words = new Uint32Array(layout.bytes / 4);
  const views = { words, floats: new Float32Array(words.buffer), halves: new Uint16Array(words.buffer) };
  for (const [index, { firstTriangle, firstVertex }] of layout.ofPrimitive) {
    const primitive = scene.primitives[index];
    const { indices } = primitive;
    for (let from = 0, to = 4 * firstTriangle; from < indices.length; from += 3, to += 4) {
      for (let corner = 0; corner < 3; corner++) words[to + corner] = indices[from + corner];
    }
    if (indices.length > 0) views.floats[4 * firstTriangle + 3] = diagonalOf(boundsOf(primitive.positions));
    const stride = vertexStride(primitive);
    for (let vertex = 0; vertex < vertexCount(primitive); vertex++) {
      const at = 4 * (firstVertex + vertex * stride);
      if (vertex % 16384 === 0) yield at / words.length;
      packVertex(views, at, primitive, vertex, stride);
    }
  }
  // Posing rewrites positions and directions only, so the copies need the rest.
  for (const [index, object] of scene.objects.entries()) {
    if (!isDeformed(scene, object)) continue;
    const primitive = scene.primitives[object.primitive];
    const from = 4 * (layout.ofPrimitive.get(object.primitive) as MeshRange).firstVertex;
    const length = 4 * vertexCount(primitive) * vertexStride(primitive);
    words.copyWithin(4 * layout.ofObject[index].firstVertex, from, from + length);
  }
  return words;
}

function packVertex(
  { words, floats, halves }: { words: Uint32Array; floats: Float32Array; halves: Uint16Array },
  at: number,
  { positions, normals, tangents, uvSets, colors }: Primitive,
  vertex: number,
  stride: number,
): void {
  for (let axis = 0; axis < 3; axis++) floats[at + axis] = positions[3 * vertex + axis];
  if (normals) words[at + 3] = packDirection(normals, 3 * vertex);
  if (tangents) {
    words[at + 6] = packDirection(tangents, 4 * vertex);
    floats[at + 7] = tangents[4 * vertex + 3] < 0 ? -1 : 1;
  }
  for (let set = 0; set < stride - 1 && uvSets.length > 0; set++) {
    const uvs = uvSets[Math.min(set, uvSets.length - 1)];
    floats[at + 4 + 4 * set] = uvs[2 * vertex];
    floats[at + 5 + 4 * set] = uvs[2 * vertex + 1];
  }
  if (colors) {
    for (let channel = 0; channel < 4; channel++)
      halves[2 * (at + 10) + channel] = encodeHalf(colors[4 * vertex + channel]);
  } else if (stride === 3) {
    words.fill(TWO_HALF_ONES, at + 10, at + 12);
  }
}

const TWO_HALF_ONES = 0x3c003c00;

/** As `packDirection` in mesh.wgsl. */
function packDirection(vectors: Float32Array, at: number): number {
  const length = Math.abs(vectors[at]) + Math.abs(vectors[at + 1]) + Math.abs(vectors[at + 2]);
  const x = vectors[at] / length;
  const y = vectors[at + 1] / length;
  const isFolded = vectors[at + 2] < 0;
  const u = isFolded ? (1 - Math.abs(y)) * (x >= 0 ? 1 : -1) : x;
  const v = isFolded ? (1 - Math.abs(x)) * (y >= 0 ? 1 : -1) : y;
  return (Math.round(32767 * u) & 0xffff) | (Math.round(32767 * v) << 16);
}
