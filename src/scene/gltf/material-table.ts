import type { Material as GltfMaterial, Texture } from '@gltf-transform/core';
import { DEFAULT_MATERIAL, type Material, MOST_UV_SETS, type TextureRef, type TextureSlot } from '../material.ts';
import type { GltfFile } from './document.ts';
import type { ImageRequest } from './images.ts';
import { type MaterialDraft, readMaterial } from './material.ts';
import { label } from './source.ts';

interface Entry extends MaterialDraft {
  readonly where: string;
  /** The material's index for each numbering of its UV sets. */
  readonly indexByUvSets: Map<string, number>;
}

/** Numbers the materials and images that the scene uses, as they are met. */
export class MaterialTable {
  readonly materials: Material[] = [];
  readonly images: ImageRequest[] = [];
  readonly #file: GltfFile;
  readonly #fileIndices: Map<GltfMaterial, number>;
  readonly #entries = new Map<GltfMaterial | null, Entry>();
  readonly #imageIndices = new Map<Texture, Map<number | undefined, number>>();

  constructor(file: GltfFile) {
    this.#file = file;
    this.#fileIndices = new Map(
      file.document
        .getRoot()
        .listMaterials()
        .map((material, index) => [material, index]),
    );
  }

  /** Chooses the UV sets of a primitive that can wear any of `sources`, and adds those materials to suit. */
  add(sources: readonly (GltfMaterial | null)[]): { texCoords: number[]; indices: number[] } {
    const entries = sources.map((source) => this.#entry(source));
    const wanted = entries.flatMap(({ textures }) => textures.map((texture) => texture.texCoord));
    // Anisotropy takes its direction from the UVs even without a texture.
    if (wanted.length === 0 && entries.some(({ factors }) => factors.anisotropy > 0)) wanted.push(0);
    const texCoords = [...new Set(wanted)].slice(0, MOST_UV_SETS).sort((a, b) => a - b);
    return { texCoords, indices: entries.map((entry) => this.#materialIndex(entry, texCoords)) };
  }

  #entry(source: GltfMaterial | null): Entry {
    const known = this.#entries.get(source);
    if (known) return known;
    const where = source ? label('material', this.#fileIndices.get(source) ?? 0, source.getName()) : '';
    const draft = source ? readMaterial(source, where) : { factors: DEFAULT_MATERIAL, textures: [] };
    const entry = { ...draft, where, indexByUvSets: new Map() };
    this.#entries.set(source, entry);
    return entry;
  }

  #materialIndex({ factors, textures, where, indexByUvSets }: Entry, texCoords: readonly number[]): number {
    const uvSets = textures.map(({ texCoord }) => texCoords.indexOf(texCoord));
    return indexOrAdd(indexByUvSets, uvSets.join(), this.materials, () => {
      const refs: Partial<Record<TextureSlot, TextureRef>> = {};
      textures.forEach(({ slot, image, sampling }, i) => {
        if (uvSets[i] >= 0) refs[slot] = { image: this.#imageIndex(image), uvSet: uvSets[i], ...sampling };
        else this.#file.warnings.add(`The ${slot} texture of ${where} needs a third UV set and was left out.`);
      });
      return { ...factors, textures: refs };
    });
  }

  #imageIndex(request: ImageRequest): number {
    const indices = this.#imageIndices.get(request.texture) ?? new Map();
    this.#imageIndices.set(request.texture, indices);
    return indexOrAdd(indices, request.glossiness, this.images, () => request);
  }
}

export function indexOrAdd<Key, Item>(indices: Map<Key, number>, key: Key, items: Item[], create: () => Item): number {
  const index = indices.get(key) ?? items.push(create()) - 1;
  indices.set(key, index);
  return index;
}
