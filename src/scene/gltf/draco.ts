import { Accessor, type GLTF, Primitive } from '@gltf-transform/core';
import { cornersOf, trianglesOf } from './limits.ts';
import { badScene, label } from './source.ts';

export const DRACO = 'KHR_draco_mesh_compression';
/** The magic, bitstream version 2.2 and the type of a triangle mesh. The decoder reads nothing else. */
const SIGNATURE = 'DRACO\x02\x02\x01';
const EDGEBREAKER = 1;
const HAS_METADATA = 0x80;

/**
 * The decoder allocates what a stream's header claims, so that is held to the accessors, which the limits have counted.
 * It always gives an indexed list of triangles, so each primitive is made to describe one.
 */
export function prepareDracoPrimitives(json: GLTF.IGLTF, bytesOfView: (view: number) => Uint8Array): void {
  const { meshes = [], accessors = [] } = json;
  for (const [index, { name, primitives }] of meshes.entries()) {
    for (const primitive of primitives ?? []) {
      const packed = primitive.extensions?.[DRACO] as { bufferView: number } | undefined;
      if (!packed) continue;
      const triangles = trianglesOf(json, primitive);
      if (triangles === 0) {
        delete primitive.extensions?.[DRACO];
        continue;
      }
      const where = `The Draco data of ${label('mesh', index, name)}`;
      const claimed = readCounts(bytesOfView(packed.bufferView), where);
      const vertices = Math.max(accessors[primitive.attributes.POSITION]?.count ?? 0, cornersOf(json, primitive));
      if (!(claimed.triangles <= triangles && claimed.vertices <= vertices)) {
        const found = `${where} claims ${claimed.triangles} triangles and ${claimed.vertices} vertices`;
        throw badScene(`${found}, but its accessors have room for ${triangles} and ${vertices}`);
      }
      const componentType = Accessor.ComponentType.UNSIGNED_INT;
      primitive.indices ??= accessors.push({ type: 'SCALAR', componentType, count: 3 * triangles }) - 1;
      primitive.mode = Primitive.Mode.TRIANGLES;
    }
  }
}

function readCounts(bytes: Uint8Array, where: string): { triangles: number; vertices: number } {
  if (String.fromCharCode(...bytes.subarray(0, SIGNATURE.length)) !== SIGNATURE) {
    throw badScene(`${where} is not a triangle mesh of bitstream version 2.2`);
  }
  let at = SIGNATURE.length;
  const skip = (length: number): void => {
    at += length;
  };
  const byte = (): number => {
    if (!(at < bytes.length)) throw badScene(`${where} is cut short`);
    return bytes[at++];
  };
  const varint = (): number => {
    let value = 0;
    for (let scale = 1, next = 0x80; next >= 0x80; scale *= 0x80) {
      next = byte();
      value += scale * (next & 0x7f);
    }
    return value;
  };
  // A tree of named blocks, each with its entries and then the number of its children.
  const skipMetadata = (): void => {
    for (let blocks = 1; blocks > 0;) {
      for (let entries = varint(); entries > 0; entries--) {
        skip(byte());
        skip(varint());
      }
      blocks += varint() - 1;
      if (blocks > 0) skip(byte());
    }
  };

  const [method, , highFlags] = [byte(), byte(), byte()];
  if (highFlags & HAS_METADATA) {
    // Each attribute's id and metadata, and then the mesh's own.
    for (let attributes = varint(); attributes > 0; attributes--) {
      varint();
      skipMetadata();
    }
    skipMetadata();
  }
  if (method !== EDGEBREAKER) return { triangles: varint(), vertices: varint() };
  const [_traversal, vertices, triangles] = [byte(), varint(), varint()];
  return { triangles, vertices };
}
