import type { Material } from '../../scene/material.ts';

/** Unlit materials show their base colour alone, whatever else they declare. */
const lit = (has: (material: Material) => boolean) => (material: Material) => !material.unlit && has(material);
const emits = lit(({ emissive }) => Math.max(...emissive) > 0);
export const boundsVolume = lit(({ isVolume, transmission }) => isVolume && transmission > 0);

/** By the names of the overrides in features.wgsl. */
const FEATURES = {
  HAS_TEXTURES: ({ textures }) => Object.entries(textures).some(([slot, texture]) => texture && slot !== 'emissive'),
  HAS_ALPHA_TEXTURES: ({ alphaMode, textures }) => alphaMode !== 'opaque' && !!textures.baseColor,
  HAS_EMISSIVE_TEXTURES: (material) => emits(material) && !!(material.textures.emissive ?? material.textures.clearcoat),
  HAS_NORMAL_MAPS: ({ textures }) => !!(textures.normal ?? textures.clearcoatNormal),
  HAS_TRANSMISSION: lit(({ transmission }) => transmission > 0),
  HAS_VOLUMES: boundsVolume,
  HAS_DISPERSION: (material) => boundsVolume(material) && material.dispersion > 0,
  HAS_CLEARCOAT: lit(({ clearcoat }) => clearcoat > 0),
  HAS_SHEEN: lit(({ sheenColor }) => Math.max(...sheenColor) > 0),
  HAS_IRIDESCENCE: lit(({ iridescence }) => iridescence > 0),
  HAS_ANISOTROPY: lit(({ anisotropy }) => anisotropy > 0),
  HAS_UNLIT: ({ unlit }) => unlit,
} satisfies Record<string, (material: Material) => boolean>;

export type MaterialFeature = keyof typeof FEATURES;
export type MaterialConstants = Readonly<Record<MaterialFeature, boolean>>;

function constantsWhere(isOn: (has: (material: Material) => boolean) => boolean): MaterialConstants {
  return Object.fromEntries(Object.entries(FEATURES).map(([name, has]) => [name, isOn(has)])) as MaterialConstants;
}

/** The `override` values that compile a kernel for these materials and no others. */
export function materialConstants(materials: readonly Material[]): MaterialConstants {
  return constantsWhere((has) => materials.some(has));
}

/** The `override` values under which any material can be drawn, and so any edit made without a compile. */
export const ALL_MATERIAL_FEATURES = constantsWhere(() => true);
