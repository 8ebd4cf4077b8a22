import { SteadylightError } from '../../error.ts';
import { TextureUsage } from '../../gpu/flags.ts';
import type { Bindings } from '../../gpu/kernel.ts';
import type { Resources } from '../../gpu/resources.ts';
import { formatSize, type Size } from '../../image/image.ts';
import { type Material, TEXTURE_SLOTS, type TextureSlot } from '../../scene/material.ts';
import type { Scene } from '../../scene/scene.ts';
import { BORDER, BYTES_PER_TEXEL, type PlannedImage, planAtlas } from './atlas-plan.ts';
import { uploadImages } from './atlas-upload.ts';

/** An image as the atlas holds it. Its size is that of the finest level kept. */
export interface AtlasImage extends Size {
  /** Its row in the table of levels. */
  readonly row: number;
  readonly levelCount: number;
  readonly isSrgb: boolean;
}

export interface Atlas {
  readonly bindings: Bindings;
  readonly warnings: readonly string[];
  /** Undefined unless one of the scene's materials reads that image in the slot's colour space. */
  find(image: number, slot: TextureSlot): AtlasImage | undefined;
}

export type MaterialSource = Pick<Scene, 'materials' | 'images'>;

/** Slots that read only alpha count as sRGB, to share an image with the colour that usually goes with them. */
const SRGB_SLOTS: readonly TextureSlot[] = [
  'baseColor',
  'emissive',
  'specular',
  'specularColor',
  'sheenColor',
  'sheenRoughness',
];
const MAX_LEVELS = 16;
const SAMPLED = TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_DST;

const keyOf = (image: number, slot: TextureSlot): string => `${image} ${SRGB_SLOTS.includes(slot)}`;

/** Puts every image that a material reads, with its mip levels, into one array texture of at most `budgetBytes`. */
export async function createAtlas(resources: Resources, scene: MaterialSource, budgetBytes: number): Promise<Atlas> {
  const { maxTextureDimension2D: maxSide, maxTextureArrayLayers: maxPages } = resources.device.limits;
  const used = usedImages(scene, maxSide);
  const sources = [...used.values()];
  const { pages, images } = planAtlas(
    sources.map(({ image }) => image),
    { budgetBytes, maxSide, maxPages },
  );
  const atlasLevels = levelTable(resources, images);
  const size = [pages.width, pages.height, pages.count];
  const viewFormats: GPUTextureFormat[] = ['rgba8unorm-srgb'];
  const texture = resources.texture('texture atlas', pages, 'rgba8unorm', { size, viewFormats, usage: SAMPLED });
  const uploads = sources.map((source, row) => ({ ...source, ...images[row] }));
  await uploadImages(resources, texture, uploads);

  const entries = [...used.keys()].map((key, row): [string, AtlasImage] => {
    const { tiles, isSrgb } = uploads[row];
    const [width, height] = [tiles[0].width - 2 * BORDER, tiles[0].height - 2 * BORDER];
    return [key, { row, width, height, levelCount: tiles.length, isSrgb }];
  });
  const held = new Map(entries);
  const reduced = images.filter(({ halvings }) => halvings > 0).length;
  const budgetMib = Number((budgetBytes / 2 ** 20).toPrecision(4));
  const limits = `${budgetMib} MiB of texture memory and ${maxSide - 2 * BORDER} pixels a side`;
  return {
    bindings: {
      atlasLinear: texture.createView({ dimension: '2d-array' }),
      atlasSrgb: texture.createView({ dimension: '2d-array', format: 'rgba8unorm-srgb' }),
      atlasLevels,
    },
    warnings: reduced ? [`${reduced} of ${images.length} textures were scaled down to fit ${limits}.`] : [],
    find: (image, slot) => held.get(keyOf(image, slot)),
  };
}

type UsedImages = Map<string, { image: Scene['images'][number]; isSrgb: boolean }>;

function usedImages({ materials, images }: MaterialSource, maxSide: number): UsedImages {
  const used: UsedImages = new Map();
  for (const material of materials) {
    for (const slot of TEXTURE_SLOTS) {
      const index = material.textures[slot]?.image;
      if (index === undefined) continue;
      const image = images[index];
      const name = textureName(material, slot);
      if (!image || !(image.width * image.height > 0)) {
        throw new SteadylightError('bad-scene', `${name} is image ${index}, which is missing or empty. Add the image.`);
      }
      if (image.data.length !== image.width * image.height * BYTES_PER_TEXEL) {
        const found = `${name} is ${formatSize(image)} and has ${image.data.length} bytes.`;
        throw new SteadylightError('bad-texture', `${found} Give four bytes a pixel.`);
      }
      if (Math.max(image.width, image.height) > maxSide) {
        const found = `${name} is ${formatSize(image)}, and this GPU allows ${maxSide} pixels a side.`;
        throw new SteadylightError('limit', `${found} Scale the image down.`);
      }
      used.set(keyOf(index, slot), { image, isSrgb: SRGB_SLOTS.includes(slot) });
    }
  }
  return used;
}

/** The subject of a message. */
export function textureName({ name }: Material, slot: TextureSlot): string {
  return `The ${slot} texture of material "${name}"`;
}

function levelTable(resources: Resources, images: readonly PlannedImage[]): GPUTexture {
  const size = { width: MAX_LEVELS, height: Math.max(images.length, 1) };
  const texture = resources.texture('table of textures, a row for each,', size, 'rgba16uint', { usage: SAMPLED });
  const places = new Uint16Array(4 * size.width * size.height);
  for (const [row, { tiles }] of images.entries()) {
    for (const [level, { x, y, page }] of tiles.entries()) {
      places.set([x + BORDER, y + BORDER, page], 4 * (row * MAX_LEVELS + level));
    }
  }
  resources.device.queue.writeTexture({ texture }, places, { bytesPerRow: places.byteLength / size.height }, size);
  return texture;
}
