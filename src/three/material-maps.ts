import type { Texture } from 'three';
import type { TextureSlot } from '../scene/material.ts';
import { THREE } from './constants.ts';
import {
  BUMP_GAIN,
  type ImageRecipe,
  type Layer,
  normalsFromBumps,
  packedImage,
  plainImage,
  withDerivedBlue,
  withInvertedGreen,
} from './images.ts';
import { samplingOf } from './sampling.ts';
import { isReadable } from './texels.ts';
import type { ThreeMaterial } from './three-material.ts';
import type { Warn } from './warnings.ts';

export interface MaterialMaps {
  /** The most visible first. */
  readonly images: readonly (readonly [TextureSlot, ImageRecipe])[];
  readonly normalScale: number;
  readonly clearcoatNormalScale: number;
  /** -1 if the maps' y runs against three's bitangent. Our materials have one scale, so the tangents take this sign. */
  readonly bitangentSign: number;
}

const [RED, GREEN, BLUE, ALPHA] = [0, 1, 2, 3];
const EVERY_CHANNEL = [RED, GREEN, BLUE, ALPHA].map((channel) => [channel, channel] as const);
const TWO_CHANNELS: readonly number[] = [THREE.RGFormat, THREE.RED_GREEN_RGTC2_Format, THREE.RG11_EAC_Format];

/** three's maps, arranged as glTF has them. Those that are still loading are left out. */
export function mapsOf(source: ThreeMaterial, warn: Warn): MaterialMaps {
  const read =
    (role: 'color' | 'data') =>
    (texture: Texture | null | undefined): ImageRecipe | undefined =>
      texture && isReadable(texture, warn) ? plainImage(texture, role) : undefined;
  const [color, data] = [read('color'), read('data')];
  const pack = (...layers: [ImageRecipe | undefined, ...Layer['channels']][]): ImageRecipe | undefined => {
    const present = layers.flatMap(([image, ...channels]) => (image ? [{ image, channels }] : []));
    if (new Set(present.map(({ image }) => image.texture.channel)).size > 1) {
      warn(source, 'map and alphaMap must share a UV channel, as must metalnessMap and roughnessMap.');
    }
    return present.length > 0 ? packedImage(present) : undefined;
  };

  const [map, alphaMap] = [color(source.map), data(source.alphaMap)];
  const [metalness, roughness] = [data(source.metalnessMap), data(source.roughnessMap)];
  const { normal, clearcoatNormal, ...scales } = normalMapsOf(source, data, warn);
  const images: Record<TextureSlot, ImageRecipe | undefined> = {
    baseColor: alphaMap ? pack([map, ...EVERY_CHANNEL], [alphaMap, [GREEN, ALPHA]]) : map,
    normal,
    emissive: color(source.emissiveMap),
    metallicRoughness: isSameMap(metalness, roughness)
      ? roughness
      : pack([metalness, [BLUE, BLUE]], [roughness, [GREEN, GREEN]]),
    // Slots that read only alpha share their image with a colour.
    specular: color(source.specularIntensityMap) ?? pack([data(source.specularMap), [RED, ALPHA]]),
    specularColor: color(source.specularColorMap),
    transmission: data(source.transmissionMap),
    clearcoat: data(source.clearcoatMap),
    clearcoatRoughness: data(source.clearcoatRoughnessMap),
    clearcoatNormal,
    sheenColor: color(source.sheenColorMap),
    sheenRoughness: color(source.sheenRoughnessMap),
    iridescence: data(source.iridescenceMap),
    iridescenceThickness: data(source.iridescenceThicknessMap),
    anisotropy: data(source.anisotropyMap),
  };
  const used = Object.entries(images).flatMap(([slot, image]) =>
    image ? [[slot as TextureSlot, image] as const] : [],
  );
  return { images: used, ...scales };
}

function isSameMap(a: ImageRecipe | undefined, b: ImageRecipe | undefined): boolean {
  if (!a || !b) return a === b;
  const [first, second] = [a, b].map(({ key, texture }) => JSON.stringify([key, texture.channel, samplingOf(texture)]));
  return first === second;
}

function normalMapsOf(
  source: ThreeMaterial,
  read: (texture: Texture | null | undefined) => ImageRecipe | undefined,
  warn: Warn,
): Omit<MaterialMaps, 'images'> & Record<'normal' | 'clearcoatNormal', ImageRecipe | undefined> {
  const isObjectSpace = source.normalMap && source.normalMapType === THREE.ObjectSpaceNormalMap;
  if (isObjectSpace) warn(source, 'object-space normal maps are left out. Bake one in tangent space.');
  const stored = isObjectSpace ? undefined : read(source.normalMap);
  const normal = stored && TWO_CHANNELS.includes(stored.texture.format) ? withDerivedBlue(stored) : stored;
  const bumps = source.normalMap ? undefined : read(source.bumpMap);
  const coat = read(source.clearcoatNormalMap);
  const [base, onCoat] = [source.normalScale, source.clearcoatNormalScale].map((scale) => {
    const { x, y } = scale ?? { x: 1, y: 1 };
    if (Math.abs(x) !== Math.abs(y)) warn(source, 'a normal scale whose x and y differ in size is averaged.');
    return { scale: (x < 0 ? -0.5 : 0.5) * (Math.abs(x) + Math.abs(y)), sign: x * y < 0 ? -1 : 1 };
  });
  const bitangentSign = bumps ? 1 : base.sign;
  return {
    normal: bumps ? normalsFromBumps(bumps) : normal,
    normalScale: bumps ? (source.bumpScale ?? 1) / BUMP_GAIN : base.scale,
    clearcoatNormal: coat && onCoat.sign !== bitangentSign ? withInvertedGreen(coat) : coat,
    clearcoatNormalScale: onCoat.scale,
    bitangentSign,
  };
}
