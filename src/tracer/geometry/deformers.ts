import { isDeformed } from '../../scene/posed-vertices.ts';
import type { Primitive, Scene } from '../../scene/scene.ts';
import { type MeshLayout, type MeshRange, vertexCount } from './mesh-data.ts';

/** The members of `Deformer` in deformer.wgsl. */
export type Deformer = Readonly<
  Record<'object' | 'firstThread' | 'restVertex' | 'firstJoint' | 'firstWeight' | keyof DeformRange, number>
>;

interface DeformRange {
  readonly skinData: number;
  readonly influences: number;
  readonly morphData: number;
  readonly morphTargets: number;
  readonly morphFloats: number;
}

export interface DeformLayout {
  readonly deformers: readonly Deformer[];
  readonly vertexCount: number;
  readonly dataBytes: number;
  readonly ofPrimitive: ReadonlyMap<number, DeformRange>;
  /** Where the joints of each skin, and the morph weights of each node, start among the placements. */
  readonly firstJointOfSkin: ReadonlyMap<number, number>;
  readonly firstWeightOfNode: ReadonlyMap<number, number>;
  readonly placementCount: number;
}

const MORPH_PARTS = ['positions', 'normals', 'tangents'] as const;

export function layOutDeformers(scene: Scene, meshes: MeshLayout): DeformLayout {
  const layout = {
    deformers: [] as Deformer[],
    vertexCount: 0,
    dataBytes: 0,
    ofPrimitive: new Map<number, DeformRange>(),
    firstJointOfSkin: new Map<number, number>(),
    firstWeightOfNode: new Map<number, number>(),
    placementCount: scene.objects.length,
  };
  for (const [index, object] of scene.objects.entries()) {
    if (!isDeformed(scene, object)) continue;
    const primitive = scene.primitives[object.primitive];
    let range = layout.ofPrimitive.get(object.primitive);
    if (!range) {
      range = deformRange(primitive, layout.dataBytes / 4);
      layout.ofPrimitive.set(object.primitive, range);
      layout.dataBytes = 4 * (range.morphData + vertexCount(primitive) * range.morphTargets * range.morphFloats);
    }
    const { skin, node } = object;
    if (skin !== undefined && !layout.firstJointOfSkin.has(skin)) {
      layout.firstJointOfSkin.set(skin, layout.placementCount);
      layout.placementCount += scene.skins[skin].joints.length;
    }
    if (range.morphTargets > 0 && !layout.firstWeightOfNode.has(node)) {
      layout.firstWeightOfNode.set(node, layout.placementCount);
      layout.placementCount += scene.nodes[node].morphWeights.length;
    }
    layout.deformers.push({
      ...range,
      object: index,
      firstThread: layout.vertexCount,
      restVertex: (meshes.ofPrimitive.get(object.primitive) as MeshRange).firstVertex,
      influences: skin === undefined ? 0 : range.influences,
      firstJoint: layout.firstJointOfSkin.get(skin ?? -1) ?? 0,
      firstWeight: layout.firstWeightOfNode.get(node) ?? 0,
    });
    layout.vertexCount += vertexCount(primitive);
  }
  return layout;
}

function deformRange(primitive: Primitive, start: number): DeformRange {
  const influences = primitive.skinning?.influences ?? 0;
  const parts = 1 + MORPH_PARTS.findLastIndex((part) => primitive.morphTargets.some((target) => target[part]));
  return {
    skinData: start,
    influences,
    morphData: start + 2 * influences * vertexCount(primitive),
    morphTargets: primitive.morphTargets.length,
    morphFloats: 3 * parts,
  };
}

export function packDeformData(scene: Scene, layout: DeformLayout): Float32Array<ArrayBuffer> {
  const data = new Float32Array(layout.dataBytes / 4);
  for (const [index, { skinData, morphData, morphFloats }] of layout.ofPrimitive) {
    const { skinning, morphTargets } = scene.primitives[index];
    skinning?.weights.forEach((weight, i) => {
      data[skinData + 2 * i] = skinning.joints[i];
      data[skinData + 2 * i + 1] = weight;
    });
    const vertexFloats = morphTargets.length * morphFloats;
    for (const [target, morphTarget] of morphTargets.entries()) {
      for (const [part, name] of MORPH_PARTS.entries()) {
        const offsets = morphTarget[name] ?? [];
        let to = morphData + target * morphFloats + 3 * part;
        for (let from = 0; from < offsets.length; from += 3, to += vertexFloats) {
          for (let axis = 0; axis < 3; axis++) data[to + axis] = offsets[from + axis];
        }
      }
    }
  }
  return data;
}
