import type { Material } from '../scene/material.ts';
import type { Scene } from '../scene/scene.ts';

/** As in microfacets.wgsl. */
const SMALLEST_ALPHA = 1e-3;

/** Whether some rays pass through the material unscattered, by the rules of passage.wgsl. */
export function isPassable(scene: Scene, material: Material): boolean {
  return hasCoverage(material) || isLitPane(scene, material);
}

/** Whether the camera sees through the material's back. To all other rays it is solid. */
export function hasCulledBack({ doubleSided, transmission, unlit, hiddenFromCamera = false }: Material): boolean {
  return hiddenFromCamera || (!doubleSided && (transmission === 0 || unlit));
}

/** The overrides that compile those rules in. */
export function passageConstants(scene: Scene): Record<keyof typeof ALL_PASSAGE_FEATURES, boolean> {
  const { materials } = scene;
  return {
    hasAlphaTest: materials.some((material) => isPassable(scene, material)),
    HAS_COVERAGE: materials.some(hasCoverage),
    HAS_LIT_PANES: materials.some((material) => isLitPane(scene, material)),
  };
}

export const ALL_PASSAGE_FEATURES = { hasAlphaTest: true, HAS_COVERAGE: true, HAS_LIT_PANES: true };

function hasCoverage({ alphaMode }: Material): boolean {
  return alphaMode !== 'opaque';
}

function isLitPane({ lights }: Scene, { transmission, roughness, anisotropy, isVolume }: Material): boolean {
  return lights.length > 0 && transmission > 0 && roughness ** 2 < SMALLEST_ALPHA && anisotropy === 0 && !isVolume;
}
