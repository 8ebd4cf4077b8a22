import type { Material as GltfMaterial, Primitive as GltfPrimitive, Skin as GltfSkin } from '@gltf-transform/core';
import type { Variant as GltfVariant, KHRMaterialsVariants, MappingList } from '@gltf-transform/extensions';
import { mat4 } from 'wgpu-matrix';
import type { Primitive, Scene, SceneObject, Skin } from '../scene.ts';
import { allFinite, floatsOf } from './accessor.ts';
import type { GltfFile } from './document.ts';
import { indexOrAdd, type MaterialTable } from './material-table.ts';
import type { Hierarchy, PlacedNode } from './nodes.ts';
import { convertPrimitive, countTriangles, isPointsOrLines } from './primitive.ts';
import { badScene } from './source.ts';

interface Converted {
  readonly primitive: number;
  /** Its own material, then one for each variant. */
  readonly materials: readonly number[];
}

/** Converts each primitive once, however many nodes draw it. `onProgress` gets the share of nodes that is done. */
export async function readObjects(
  file: GltfFile,
  hierarchy: Hierarchy,
  table: MaterialTable,
  onProgress: (fraction: number) => void,
): Promise<Pick<Scene, 'primitives' | 'objects' | 'skins' | 'variants'>> {
  const primitives: Primitive[] = [];
  const objects: SceneObject[] = [];
  const materialsByObject: (readonly number[])[] = [];
  const skins: Skin[] = [];
  const skinIndices = new Map<GltfSkin, number>();
  const converted = new Map<GltfPrimitive, Converted>();
  const variants = listVariants(file);

  const convert = async (source: GltfPrimitive, node: PlacedNode): Promise<Converted> => {
    onProgress(node.index / hierarchy.nodes.length);
    const meshName = node.source.getMesh()?.getName();
    const { texCoords, indices } = table.add([
      source.getMaterial(),
      ...variants.map((v) => variantMaterial(source, v)),
    ]);
    const primitive = await convertPrimitive(source, {
      where: `${meshName ? `mesh "${meshName}"` : 'the mesh'} of ${node.where}`,
      texCoords,
      materials: indices.map((index) => table.materials[index]),
      morphTargetCount: hierarchy.nodes[node.index].morphWeights.length,
      warnings: file.warnings,
    });
    return { primitive: primitives.push(primitive) - 1, materials: indices };
  };

  const skinOf = ({ source, where }: PlacedNode, { skinning }: Primitive): number | undefined => {
    const skin = source.getSkin();
    if (!skin || !skinning) return undefined;
    const index = indexOrAdd(skinIndices, skin, skins, () => readSkin(skin, hierarchy, where));
    const jointCount = skins[index].joints.length;
    const stray = skinning.joints.find((joint) => joint >= jointCount);
    if (stray !== undefined) throw badScene(`The mesh of ${where} uses joint ${stray}, but its skin has ${jointCount}`);
    return index;
  };

  for (const node of hierarchy.placed.values()) {
    if (!node.isInScene) continue;
    for (const source of node.source.getMesh()?.listPrimitives() ?? []) {
      if (isPointsOrLines(source)) file.warnings.add('Points and lines have no surface to render and were left out.');
      if (countTriangles(source) === 0) continue;
      const entry = converted.get(source) ?? (await convert(source, node));
      converted.set(source, entry);
      const skin = skinOf(node, primitives[entry.primitive]);
      for (const index of node.drawnAt) {
        objects.push({ node: index, primitive: entry.primitive, material: entry.materials[0], skin });
        materialsByObject.push(entry.materials);
      }
    }
  }
  return {
    primitives,
    objects,
    skins,
    variants: variants.map((variant, index) => ({
      name: variant.getName(),
      materials: materialsByObject.map((materials) => materials[index + 1]),
    })),
  };
}

function listVariants({ document }: GltfFile): GltfVariant[] {
  const extensions = document.getRoot().listExtensionsUsed();
  const extension = extensions.find(({ extensionName }) => extensionName === 'KHR_materials_variants');
  return (extension as KHRMaterialsVariants | undefined)?.listVariants() ?? [];
}

function variantMaterial(source: GltfPrimitive, variant: GltfVariant): GltfMaterial | null {
  const mappings = source.getExtension<MappingList>('KHR_materials_variants')?.listMappings();
  return mappings?.find((mapping) => mapping.listVariants().includes(variant))?.getMaterial() ?? source.getMaterial();
}

function readSkin(source: GltfSkin, { placed }: Hierarchy, where: string): Skin {
  const joints = source.listJoints().map((joint) => (placed.get(joint) as PlacedNode).index);
  const accessor = source.getInverseBindMatrices();
  const inverseBindMatrices = accessor
    ? floatsOf(accessor).subarray(0, 16 * joints.length)
    : new Float32Array(joints.flatMap(() => [...mat4.identity()]));
  if (inverseBindMatrices.length < 16 * joints.length || !allFinite(inverseBindMatrices)) {
    throw badScene(`The skin of ${where} lacks a finite inverse bind matrix for each of its ${joints.length} joints`);
  }
  return { joints, inverseBindMatrices };
}
