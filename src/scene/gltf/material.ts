import { type Material as GltfMaterial, type Texture, TextureInfo } from '@gltf-transform/core';
import type {
  Anisotropy,
  Clearcoat,
  Dispersion,
  EmissiveStrength,
  IOR,
  Iridescence,
  PBRSpecularGlossiness,
  Sheen,
  Specular,
  Transform,
  Transmission,
  Volume,
} from '@gltf-transform/extensions';
import { withDefaults } from '../../options.ts';
import { positive, unit } from '../factor-limits.ts';
import {
  DEFAULT_MATERIAL,
  type Material,
  type Rgb,
  type TextureRef,
  type TextureSlot,
  type WrapMode,
} from '../material.ts';
import { isFiniteList } from './accessor.ts';
import type { ImageRequest } from './images.ts';
import { badScene } from './source.ts';

/**
 * glTF writes an infinite index as 0. It makes a dielectric reflect `specularColor` head on, which is the
 * specular-glossiness model (KHR_materials_ior, "specular-glossiness backwards compatibility mode").
 */
const INFINITE_IOR = 0;

const ALPHA_MODES = { OPAQUE: 'opaque', MASK: 'mask', BLEND: 'blend' } as const;
const WRAP_MODES: Readonly<Record<number, WrapMode>> = {
  [TextureInfo.WrapMode.CLAMP_TO_EDGE]: 'clamp',
  [TextureInfo.WrapMode.MIRRORED_REPEAT]: 'mirror',
};

/** A texture as the file gives it, before images and UV sets are renumbered. */
export interface TextureUse {
  readonly slot: TextureSlot;
  readonly image: ImageRequest;
  readonly texCoord: number;
  readonly sampling: Omit<TextureRef, 'image' | 'uvSet'>;
}

export interface MaterialDraft {
  /** The material without its textures. */
  readonly factors: Material;
  /** The most visible first. */
  readonly textures: readonly TextureUse[];
}

type Part = Partial<Omit<Material, 'textures'>> & {
  readonly maps?: Partial<Record<TextureSlot, readonly [Texture | null, TextureInfo | null, glossiness?: number]>>;
};

export function readMaterial(source: GltfMaterial, where: string): MaterialDraft {
  const factors: Partial<Material> = {};
  const allMaps: Part['maps'] = {};
  for (const { maps, ...part } of [coreOf(source), ...extensionsOf(source)]) {
    Object.assign(factors, part);
    Object.assign(allMaps, maps);
  }
  const textures = Object.entries(allMaps).flatMap(([slot, [texture, info, glossiness]]): TextureUse[] => {
    if (!texture || !info || (factors.unlit && slot !== 'baseColor')) return [];
    return [{ slot: slot as TextureSlot, image: { texture, glossiness }, ...readSampling(info, where) }];
  });
  for (const [key, value] of Object.entries(factors)) {
    const standard = [DEFAULT_MATERIAL[key as keyof Material]].flat();
    if (typeof standard[0] !== 'number' || value === standard[0]) continue;
    if (!isFiniteList([value].flat() as number[], standard.length))
      throw badScene(`The ${key} of ${where} is ${value}`);
  }
  return { factors: withDefaults(DEFAULT_MATERIAL, factors), textures };
}

function coreOf(source: GltfMaterial): Part {
  const strength = source.getExtension<EmissiveStrength>('KHR_materials_emissive_strength')?.getEmissiveStrength();
  return {
    name: source.getName(),
    baseColor: rgb(source.getBaseColorFactor()),
    alpha: unit(source.getAlpha()),
    alphaMode: ALPHA_MODES[source.getAlphaMode()],
    alphaCutoff: source.getAlphaCutoff(),
    doubleSided: Boolean(source.getDoubleSided()),
    metallic: unit(source.getMetallicFactor()),
    roughness: unit(source.getRoughnessFactor()),
    normalScale: source.getNormalScale(),
    emissive: rgb(source.getEmissiveFactor(), (value) => positive(value * (strength ?? 1))),
    unlit: source.getExtension('KHR_materials_unlit') !== null,
    maps: {
      baseColor: [source.getBaseColorTexture(), source.getBaseColorTextureInfo()],
      normal: [source.getNormalTexture(), source.getNormalTextureInfo()],
      emissive: [source.getEmissiveTexture(), source.getEmissiveTextureInfo()],
      metallicRoughness: [source.getMetallicRoughnessTexture(), source.getMetallicRoughnessTextureInfo()],
    },
  };
}

function extensionsOf(source: GltfMaterial): Part[] {
  const read = <Extension>(name: string, convert: (extension: Extension) => Part): Part => {
    const extension = source.getExtension(`KHR_materials_${name}`) as Extension | null;
    return extension ? convert(extension) : {};
  };
  return [
    read<IOR>('ior', (ior) => ({ ior: ior.getIOR() === INFINITE_IOR ? INFINITE_IOR : Math.max(ior.getIOR(), 1) })),
    read<Specular>('specular', (specular) => ({
      specular: unit(specular.getSpecularFactor()),
      specularColor: rgb(specular.getSpecularColorFactor(), positive),
      maps: {
        specular: [specular.getSpecularTexture(), specular.getSpecularTextureInfo()],
        specularColor: [specular.getSpecularColorTexture(), specular.getSpecularColorTextureInfo()],
      },
    })),
    read<Transmission>('transmission', (glass) => ({
      transmission: unit(glass.getTransmissionFactor()),
      maps: { transmission: [glass.getTransmissionTexture(), glass.getTransmissionTextureInfo()] },
    })),
    read<Volume>('volume', (volume) => ({
      isVolume: volume.getThicknessFactor() > 0,
      attenuationColor: rgb(volume.getAttenuationColor()),
      attenuationDistance: volume.getAttenuationDistance() > 0 ? volume.getAttenuationDistance() : Infinity,
    })),
    read<Dispersion>('dispersion', (dispersion) => ({ dispersion: positive(dispersion.getDispersion()) })),
    read<Clearcoat>('clearcoat', (coat) => ({
      clearcoat: unit(coat.getClearcoatFactor()),
      clearcoatRoughness: unit(coat.getClearcoatRoughnessFactor()),
      clearcoatNormalScale: coat.getClearcoatNormalScale(),
      maps: {
        clearcoat: [coat.getClearcoatTexture(), coat.getClearcoatTextureInfo()],
        clearcoatRoughness: [coat.getClearcoatRoughnessTexture(), coat.getClearcoatRoughnessTextureInfo()],
        clearcoatNormal: [coat.getClearcoatNormalTexture(), coat.getClearcoatNormalTextureInfo()],
      },
    })),
    read<Sheen>('sheen', (sheen) => ({
      sheenColor: rgb(sheen.getSheenColorFactor()),
      sheenRoughness: unit(sheen.getSheenRoughnessFactor()),
      maps: {
        sheenColor: [sheen.getSheenColorTexture(), sheen.getSheenColorTextureInfo()],
        sheenRoughness: [sheen.getSheenRoughnessTexture(), sheen.getSheenRoughnessTextureInfo()],
      },
    })),
    read<Iridescence>('iridescence', (film) => ({
      iridescence: unit(film.getIridescenceFactor()),
      iridescenceIor: Math.max(film.getIridescenceIOR(), 1),
      iridescenceThicknessNm: [film.getIridescenceThicknessMinimum(), film.getIridescenceThicknessMaximum()],
      maps: {
        iridescence: [film.getIridescenceTexture(), film.getIridescenceTextureInfo()],
        iridescenceThickness: [film.getIridescenceThicknessTexture(), film.getIridescenceThicknessTextureInfo()],
      },
    })),
    read<Anisotropy>('anisotropy', (brushed) => ({
      anisotropy: unit(brushed.getAnisotropyStrength()),
      anisotropyRotation: brushed.getAnisotropyRotation(),
      maps: { anisotropy: [brushed.getAnisotropyTexture(), brushed.getAnisotropyTextureInfo()] },
    })),
    // Last, because it replaces the metallic-roughness values that such a file holds as a fallback.
    read<PBRSpecularGlossiness>('pbrSpecularGlossiness', fromSpecularGlossiness),
  ];
}

function fromSpecularGlossiness(old: PBRSpecularGlossiness): Part {
  const texture = old.getSpecularGlossinessTexture();
  const info = old.getSpecularGlossinessTextureInfo();
  const glossiness = unit(old.getGlossinessFactor());
  return {
    baseColor: rgb(old.getDiffuseFactor()),
    alpha: unit(old.getDiffuseFactor()[3]),
    metallic: 0,
    // 1 - factor * texel is no multiple of a texel, so with a texture the factor is baked into a new image.
    roughness: texture ? 1 : 1 - glossiness,
    ior: INFINITE_IOR,
    specular: 1,
    specularColor: rgb(old.getSpecularFactor()),
    maps: {
      baseColor: [old.getDiffuseTexture(), old.getDiffuseTextureInfo()],
      specularColor: [texture, info],
      metallicRoughness: [texture, info, glossiness],
    },
  };
}

function readSampling(info: TextureInfo, where: string): Pick<TextureUse, 'texCoord' | 'sampling'> {
  const placement = info.getExtension<Transform>('KHR_texture_transform');
  const [scaleU, scaleV] = placement?.getScale() ?? [1, 1];
  const [offsetU, offsetV] = placement?.getOffset() ?? [0, 0];
  const cos = Math.cos(placement?.getRotation() ?? 0);
  const sin = Math.sin(placement?.getRotation() ?? 0);
  // The rotation is anticlockwise as seen on the image, where v runs down. "0 -" avoids a negative zero.
  const transform = [scaleU * cos, 0 - scaleU * sin, scaleV * sin, scaleV * cos, offsetU, offsetV] as const;
  if (!isFiniteList(transform, 6)) throw badScene(`A texture transform of ${where} is not finite`);
  return {
    texCoord: placement?.getTexCoord() ?? info.getTexCoord(),
    sampling: {
      wrap: [WRAP_MODES[info.getWrapS()] ?? 'repeat', WRAP_MODES[info.getWrapT()] ?? 'repeat'],
      nearest: info.getMagFilter() === TextureInfo.MagFilter.NEAREST,
      transform,
    },
  };
}

function rgb([r, g, b]: readonly number[], limit = unit): Rgb {
  return [limit(r), limit(g), limit(b)];
}
