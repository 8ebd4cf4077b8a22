import { join } from 'node:path';
import { type Accessor, Document, NodeIO } from '@gltf-transform/core';
import type { SceneChoice } from './options.ts';
import { temporaryFolder } from './temporary-folder.ts';

const RIDGES = 40;

/** A .glb of hills, with at least this many triangles. Only typed arrays are used, to keep the peak of memory low. */
export async function writeGeneratedScene(triangles: number): Promise<SceneChoice> {
  const cells = Math.ceil(Math.sqrt(triangles / 2));
  const side = cells + 1;
  const positions = new Float32Array(3 * side * side);
  const normals = new Float32Array(positions.length);
  for (let i = 0; i < side * side; i++) {
    const [x, z] = [i % side, Math.floor(i / side)].map((step) => (RIDGES * step) / cells);
    const normal = [-Math.cos(x) * Math.sin(z), 1, -Math.sin(x) * Math.cos(z)];
    const length = Math.hypot(...normal);
    positions.set([x, Math.sin(x) * Math.sin(z), z], 3 * i);
    normals.set(
      normal.map((value) => value / length),
      3 * i,
    );
  }
  const indices = new Uint32Array(6 * cells * cells);
  for (let cell = 0; cell < cells * cells; cell++) {
    const corner = cell + Math.floor(cell / cells);
    indices.set([corner, corner + side, corner + 1, corner + 1, corner + side, corner + side + 1], 6 * cell);
  }

  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type: 'SCALAR' | 'VEC3'): Accessor => document.createAccessor('', buffer).setType(type);
  const primitive = document
    .createPrimitive()
    .setIndices(accessor('SCALAR').setArray(indices))
    .setAttribute('POSITION', accessor('VEC3').setArray(positions))
    .setAttribute('NORMAL', accessor('VEC3').setArray(normals));
  document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  const source = join(temporaryFolder(), 'generated.glb');
  await new NodeIO().write(source, document);
  return { source };
}
