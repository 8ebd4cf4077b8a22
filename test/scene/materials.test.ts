import sharp from 'sharp';
import { expect, test } from 'vitest';
import { DEFAULT_MATERIAL, TEXTURE_SLOTS } from '../../src/scene/material.ts';
import { GltfBuilder, QUAD, solidKtx2 } from '../support/gltf.ts';
import { near } from './near.ts';

/** Loads a quad with this material JSON. Texture i is one texel: [i, 100, 200, 102]. */
async function loadMaterial(material, { attributes, textureCount = 1, sampler = {} } = {}) {
  const file = new GltfBuilder();
  file.addMesh({ attributes, material: file.material() });
  for (let i = 0; i < textureCount; i++) await file.texture([i, 100, 200, 102]);
  return file.loadEdited((json) => {
    json.materials = [material];
    json.samplers = [sampler];
    json.textures = json.images.map((_, source) => ({ source, sampler: 0 }));
    json.extensionsUsed = ['KHR_texture_transform', ...Object.keys(material.extensions ?? {})];
  });
}

async function loadImage(makeTexture) {
  const file = new GltfBuilder();
  file.addMesh({ material: file.material().setBaseColorTexture(await makeTexture(file)) });
  return [...(await file.load()).images[0].data];
}

test('no material and an empty one both give the defaults', async () => {
  const file = new GltfBuilder();
  file.addMesh();
  file.addMesh({ material: file.material() });
  expect((await file.load()).materials).toEqual([DEFAULT_MATERIAL, DEFAULT_MATERIAL]);
});

test('every factor and every texture slot arrives', async () => {
  const map = (slot, more) => ({ [`${slot}Texture`]: { index: TEXTURE_SLOTS.indexOf(slot), ...more } });
  const maps = (...slots) => Object.assign({}, ...slots.map((slot) => map(slot)));
  const material = {
    name: 'all',
    alphaMode: 'MASK',
    alphaCutoff: 0.25,
    doubleSided: true,
    emissiveFactor: [1, 0.5, 0],
    ...map('emissive'),
    ...map('normal', { scale: 2 }),
    pbrMetallicRoughness: {
      baseColorFactor: [0.1, 0.2, 0.3, 0.4],
      metallicFactor: 0.5,
      roughnessFactor: 0.6,
      ...maps('baseColor', 'metallicRoughness'),
    },
    extensions: {
      KHR_materials_emissive_strength: { emissiveStrength: 8 },
      KHR_materials_ior: { ior: 1.7 },
      KHR_materials_specular: {
        specularFactor: 0.7,
        specularColorFactor: [2, 1, 0],
        ...maps('specular', 'specularColor'),
      },
      KHR_materials_transmission: { transmissionFactor: 0.8, ...map('transmission') },
      KHR_materials_volume: { thicknessFactor: 1, attenuationDistance: 3, attenuationColor: [0.9, 0.8, 0.7] },
      KHR_materials_dispersion: { dispersion: 0.33 },
      KHR_materials_clearcoat: {
        clearcoatFactor: 0.9,
        clearcoatRoughnessFactor: 0.15,
        ...maps('clearcoat', 'clearcoatRoughness'),
        ...map('clearcoatNormal', { scale: 3 }),
      },
      KHR_materials_sheen: {
        sheenColorFactor: [0, 0, 1],
        sheenRoughnessFactor: 0.35,
        ...maps('sheenColor', 'sheenRoughness'),
      },
      KHR_materials_iridescence: {
        iridescenceFactor: 0.45,
        iridescenceIor: 1.8,
        iridescenceThicknessMinimum: 200,
        iridescenceThicknessMaximum: 600,
        ...maps('iridescence', 'iridescenceThickness'),
      },
      KHR_materials_anisotropy: { anisotropyStrength: 0.55, anisotropyRotation: 1.1, ...map('anisotropy') },
    },
  };
  const { materials, images, warnings } = await loadMaterial(material, { textureCount: TEXTURE_SLOTS.length });
  const { textures, ...factors } = materials[0];
  // biome-ignore format: one extension a line
  expect(factors).toEqual({
    name: 'all', alphaMode: 'mask', alphaCutoff: 0.25, doubleSided: true, unlit: false, reactive: 0,
    baseColor: [0.1, 0.2, 0.3], alpha: 0.4, metallic: 0.5, roughness: 0.6, normalScale: 2, emissive: [8, 4, 0],
    ior: 1.7, specular: 0.7, specularColor: [2, 1, 0],
    transmission: 0.8, isVolume: true, attenuationDistance: 3, attenuationColor: [0.9, 0.8, 0.7], dispersion: 0.33,
    clearcoat: 0.9, clearcoatRoughness: 0.15, clearcoatNormalScale: 3,
    sheenColor: [0, 0, 1], sheenRoughness: 0.35,
    iridescence: 0.45, iridescenceIor: 1.8, iridescenceThicknessNm: [200, 600],
    anisotropy: 0.55, anisotropyRotation: 1.1,
  });
  expect(TEXTURE_SLOTS.map((slot) => images[textures[slot].image].data[0])).toEqual([...TEXTURE_SLOTS.keys()]);
  expect(warnings).toEqual([]);
});

test('a volume of no thickness is a thin wall, and unlit keeps only its colour', async () => {
  const extensions = { KHR_materials_volume: {}, KHR_materials_unlit: {} };
  const { materials, images } = await loadMaterial({ extensions, normalTexture: { index: 0 } });
  expect(materials[0]).toMatchObject({ isVolume: false, attenuationDistance: Infinity, unlit: true });
  expect(images).toEqual([]);
});

test('specular-glossiness keeps its reflectance, and roughness is 1 - factor * texel', async () => {
  const old = { diffuseFactor: [0.5, 0.4, 0.3, 0.9], specularFactor: [0.9, 0.6, 0.1], glossinessFactor: 0.5 };
  const load = (more) => loadMaterial({ extensions: { KHR_materials_pbrSpecularGlossiness: { ...old, ...more } } });
  const [plain] = (await load({})).materials;
  expect(plain).toMatchObject({ baseColor: [0.5, 0.4, 0.3], alpha: 0.9, metallic: 0, roughness: 0.5 });
  const reflectance = plain.specularColor.map((value) => value * ((plain.ior - 1) / (plain.ior + 1)) ** 2);
  expect(reflectance).toEqual(near(old.specularFactor));

  const { materials, images } = await load({ specularGlossinessTexture: { index: 0 } });
  const [{ roughness, textures }] = materials;
  expect((roughness * images[textures.metallicRoughness.image].data[1]) / 255).toBeCloseTo(1 - 0.5 * 0.4, 5);
  expect([...images[textures.specularColor.image].data]).toEqual([0, 100, 200, 102]);
});

test('wrap modes, filter and transform', async () => {
  // The example in KHR_texture_transform: the image's lower left quarter, turned a quarter turn.
  const KHR_texture_transform = { offset: [0, 1], rotation: Math.PI / 2, scale: [0.5, 0.5] };
  const emissiveTexture = { index: 0, extensions: { KHR_texture_transform } };
  const scene = await loadMaterial({ emissiveTexture }, { sampler: { wrapS: 33071, wrapT: 33648, magFilter: 9728 } });
  const { wrap, nearest, transform } = scene.materials[0].textures.emissive;
  expect({ wrap, nearest }).toEqual({ wrap: ['clamp', 'mirror'], nearest: true });
  const [a, b, c, d, e, f] = transform;
  expect([e, f, a + c + e, b + d + f]).toEqual(near([0, 1, 0.5, 0.5]));
});

test('the two UV sets in use are kept, and a texture on a third is left out by name', async () => {
  const attributes = { ...QUAD.attributes };
  for (const set of [1, 2, 3]) attributes[`TEXCOORD_${set}`] = new Array(8).fill(set);
  const material = {
    name: 'decal',
    occlusionTexture: { index: 0, texCoord: 0 },
    emissiveTexture: { index: 0, extensions: { KHR_texture_transform: { texCoord: 2 } } },
    pbrMetallicRoughness: {
      baseColorTexture: { index: 0, texCoord: 3 },
      metallicRoughnessTexture: { index: 0, texCoord: 1 },
    },
  };
  const { materials, primitives, images, warnings } = await loadMaterial(material, { attributes });
  const sets = Object.entries(materials[0].textures).map(([slot, { uvSet }]) => [slot, primitives[0].uvSets[uvSet][0]]);
  expect(Object.fromEntries(sets)).toEqual({ baseColor: 3, emissive: 2 });
  expect([primitives[0].uvSets.length, images.length]).toEqual([2, 1]);
  expect(warnings).toEqual([expect.stringContaining('metallicRoughness texture of material "decal"')]);
});

test('a variant gives every object a material, and its primitives what that needs', async () => {
  const file = new GltfBuilder();
  const plain = file.material('plain');
  const variants = file.extension('KHR_materials_variants');
  const bumpy = file.material('bumpy').setNormalTexture(await file.texture());
  const mapping = variants.createMapping().addVariant(variants.createVariant('Winter')).setMaterial(bumpy);
  const [primitive] = file.addMesh({ material: plain }).getMesh().listPrimitives();
  primitive.setExtension('KHR_materials_variants', variants.createMappingList().addMapping(mapping));
  file.addMesh({ material: plain });
  const scene = await file.load();
  expect(scene.objects.map(({ material }) => scene.materials[material].name)).toEqual(['plain', 'plain']);
  expect(scene.variants[0].name).toBe('Winter');
  expect(scene.variants[0].materials.map((material) => scene.materials[material].name)).toEqual(['bumpy', 'plain']);
  expect(scene.primitives.map(({ tangents }) => tangents?.length)).toEqual([16, undefined]);
});

test('PNG and WebP give their stored values, whatever the alpha', async () => {
  const texels = [201, 102, 53, 0, 9, 8, 7, 3];
  expect(await loadImage((file) => file.texture(texels))).toEqual(texels);
  const webp = (file) => file.extension('EXT_texture_webp') && file.texture(texels.slice(4), 1, 'webp');
  expect(await loadImage(webp)).toEqual(texels.slice(4));
});

test('KTX2 is transcoded to RGBA, and refused by name if damaged', async () => {
  const ktx2 = (bytes) => (file) => file.extension('KHR_texture_basisu') && file.encodedTexture(bytes, 'image/ktx2');
  const bytes = solidKtx2([201, 102, 53, 7]);
  expect(await loadImage(ktx2(bytes))).toEqual(new Array(16).fill([201, 102, 53, 7]).flat());
  await expect(loadImage(ktx2(bytes.slice(0, 165)))).rejects.toThrow('Cannot decode image 0');
});

test.each(['b-w', 'grey16', 'rgb16'])('a %s PNG becomes 8-bit RGBA', async (space) => {
  const create = { width: 1, height: 1, channels: 3, background: '#808080' };
  const png = await sharp({ create }).toColourspace(space).png().toBuffer();
  expect(await loadImage((file) => file.encodedTexture(png, 'image/png'))).toEqual([128, 128, 128, 255]);
});

test.each([
  ['jpeg', { progressive: true }],
  ['webp', {}],
  ['avif', {}],
])('lossy %s is decoded', async (format, options) => {
  const create = { width: 2, height: 1, channels: 4, background: format === 'jpeg' ? '#c86432' : '#c8643280' };
  const bytes = await sharp({ create }).withMetadata().toFormat(format, options).toBuffer();
  const data = await loadImage((file) => file.encodedTexture(bytes, `image/${format}`));
  expect(data.slice(4)).toEqual(near([200, 100, 50, format === 'jpeg' ? 255 : 128], -1));
});

test('a colour profile and a wrong MIME type are both ignored', async () => {
  const create = { width: 1, height: 1, channels: 3, background: '#ff0000' };
  const png = await sharp({ create }).withIccProfile('p3').png().toBuffer();
  // sRGB red, as Display P3 stores it.
  expect(await loadImage((file) => file.encodedTexture(png, 'image/jpeg'))).toEqual(near([234, 51, 35, 255], -0.5));
});
