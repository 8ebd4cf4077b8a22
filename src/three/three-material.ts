import type { Material, MeshPhongMaterial, MeshPhysicalMaterial } from 'three';
import { watchTexture } from './texels.ts';
import type { Watch } from './watch.ts';

/** Any of three's materials. They are told apart by their members, so node materials and subclasses work too. */
export type ThreeMaterial = Material &
  Partial<Omit<MeshPhysicalMaterial, keyof Material>> &
  Partial<Pick<MeshPhongMaterial, 'shininess' | 'specular' | 'specularMap'>> & {
    /** Older releases have this in place of the minimum and maximum. */
    readonly iridescenceThicknessRange?: readonly [number, number];
  };

/** Shows `watch` all that conversion reads. Each member is named, as a loop over names is ten times as slow. */
export function watchMaterial(watch: Watch, material: ThreeMaterial): void {
  watch.thing(material.visible);
  watch.thing(material.colorWrite);
  watch.thing(material.wireframe);
  watch.thing(material.transparent);
  watch.thing(material.alphaHash);
  watch.thing(material.vertexColors);
  watch.thing(material.flatShading);
  watch.thing(material.envMap);
  watch.thing(material.lightMap);
  watch.thing(material.clippingPlanes);
  watch.thing(material.depthTest);
  watch.thing(material.polygonOffset);
  watch.thing(material.stencilWrite);
  watch.thing(material.toneMapped);
  watch.number(material.side);
  watch.number(material.blending);
  watch.number(material.opacity);
  watch.number(material.alphaTest);
  watch.color(material.color);
  watch.color(material.emissive);
  watch.number(material.emissiveIntensity);
  watch.number(material.metalness);
  watch.number(material.roughness);
  watch.number(material.shininess);
  watch.color(material.specular);
  watchMaps(watch, material);
  if (material.ior === undefined) return;
  watchPhysicalFactors(watch, material);
  watchPhysicalMaps(watch, material);
}

function watchMaps(watch: Watch, material: ThreeMaterial): void {
  watchTexture(watch, material.map);
  watchTexture(watch, material.alphaMap);
  watchTexture(watch, material.emissiveMap);
  watchTexture(watch, material.metalnessMap);
  watchTexture(watch, material.roughnessMap);
  watchTexture(watch, material.specularMap);
  watchTexture(watch, material.normalMap);
  watchTexture(watch, material.bumpMap);
  watchTexture(watch, material.displacementMap);
  watch.number(material.normalMapType);
  watch.number(material.normalScale?.x);
  watch.number(material.normalScale?.y);
  watch.number(material.bumpScale);
  watch.number(material.displacementScale);
  watch.number(material.displacementBias);
}

function watchPhysicalFactors(watch: Watch, material: ThreeMaterial): void {
  watch.number(material.ior);
  watch.number(material.specularIntensity);
  watch.color(material.specularColor);
  watch.number(material.transmission);
  watch.number(material.thickness);
  // Each colour is several trips to memory, so those that have no effect are passed over.
  if (material.transmission) watch.color(material.attenuationColor);
  watch.number(material.attenuationDistance);
  watch.number(material.dispersion);
  watch.number(material.clearcoat);
  watch.number(material.clearcoatRoughness);
  watch.number(material.clearcoatNormalScale?.x);
  watch.number(material.clearcoatNormalScale?.y);
  watch.number(material.sheen);
  if (material.sheen) watch.color(material.sheenColor);
  watch.number(material.sheenRoughness);
  watch.number(material.iridescence);
  watch.number(material.iridescenceIOR);
  watch.number(material.iridescenceThicknessMinimum ?? material.iridescenceThicknessRange?.[0]);
  watch.number(material.iridescenceThicknessMaximum ?? material.iridescenceThicknessRange?.[1]);
  watch.number(material.anisotropy);
  watch.number(material.anisotropyRotation);
  watch.number(material.diffuseRoughness);
  watch.number(material.retroreflectivity);
}

function watchPhysicalMaps(watch: Watch, material: ThreeMaterial): void {
  watchTexture(watch, material.specularIntensityMap);
  watchTexture(watch, material.specularColorMap);
  watchTexture(watch, material.transmissionMap);
  watchTexture(watch, material.clearcoatMap);
  watchTexture(watch, material.clearcoatRoughnessMap);
  watchTexture(watch, material.clearcoatNormalMap);
  watchTexture(watch, material.sheenColorMap);
  watchTexture(watch, material.sheenRoughnessMap);
  watchTexture(watch, material.iridescenceMap);
  watchTexture(watch, material.iridescenceThicknessMap);
  watchTexture(watch, material.anisotropyMap);
}
