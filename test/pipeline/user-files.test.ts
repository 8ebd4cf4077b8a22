// Kinds of glTF file that renderers often get wrong, from the file's bytes to pixels.
import { SphereGeometry } from 'three';
import { expect, onTestFinished } from 'vitest';
import { loadModelFolder } from '../../src/node/model-folder.ts';
import { Renderer } from '../../src/pipeline/renderer.ts';
import { defaultViewpoint, lookAt } from '../../src/scene/camera.ts';
import { DEFAULT_MATERIAL } from '../../src/scene/material.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { near } from '../scene/near.ts';
import { GltfBuilder, loadFiles, QUAD, solidKtx2, wavySheet } from '../support/gltf.ts';
import { gpuTest } from '../support/gpu.ts';
import '../support/share-albedo-table.ts';
import { BLACK_SKY, channelOf, FACE_DOWN, mean, pixelsOf, relativeNoise, WHITE_SKY } from '../tracer/harness.ts';

const SIDE = 16;
/** Sees -1 to 1 in x and y, as the quad spans. */
const frontView = (x = 0) => lookAt([x, 0, 5], [x, 0, 0], { type: 'orthographic', halfHeight: 1 });
const pixelAt = ({ data, width }, x, y) => [...data.slice(4 * (y * width + x), 4 * (y * width + x + 1))];
const { POSITION, NORMAL, TEXCOORD_0 } = QUAD.attributes;

/** Each set of material features is a slow compile, so an unused material gives every scene the same set. */
function withCommonFeatures(scene) {
  const transform = [1, 0, 0, 1, 0, 0];
  const normal = { image: scene.images.length, uvSet: 0, wrap: ['repeat', 'repeat'], nearest: false, transform };
  return {
    ...scene,
    images: [...scene.images, { width: 1, height: 1, data: new Uint8Array(4) }],
    materials: [...scene.materials, { ...DEFAULT_MATERIAL, transmission: 1, isVolume: true, textures: { normal } }],
  };
}

async function open({ device }, scene, options) {
  const renderer = await Renderer.create({
    ...{ device, scene: withCommonFeatures(scene), size: { width: SIDE, height: SIDE }, editable: false },
    ...{ method: 'accumulate', environment: BLACK_SKY, spp: 1, bounces: 1, ...options },
  });
  onTestFinished(() => renderer.dispose());
  return renderer;
}

async function render(gpu, scene, { camera = frontView(), ...options } = {}) {
  const renderer = await open(gpu, scene, options);
  renderer.render({ camera });
  return renderer.readImage();
}

function matte(file, color = [1, 1, 1]) {
  const specular = file.extension('KHR_materials_specular').createSpecular().setSpecularFactor(0);
  const material = file.material().setMetallicFactor(0);
  return material.setBaseColorFactor([...color, 1]).setExtension('KHR_materials_specular', specular);
}

/** A matte surface that faces this light shows its own colour. */
function addSun(file, [x, y, z] = [0, 0, 1], intensity = Math.PI) {
  const light = file.extension('KHR_lights_punctual').createLight().setType('directional').setIntensity(intensity);
  const rotation = [-y, x, 0, 1 + z].map((value) => value / Math.hypot(x, y, 1 + z));
  file.addNode().setRotation(rotation).setExtension('KHR_lights_punctual', light);
}

function sphere(segments) {
  const { attributes, index } = new SphereGeometry(1, segments, segments / 2);
  return { attributes: { POSITION: attributes.position.array, NORMAL: attributes.normal.array }, indices: index.array };
}

const normalMap = (file, normal) => file.texture([...normal.map((value) => Math.round(127.5 * (value + 1))), 255]);

gpuTest('every way to store a mesh or a texture gives the same image', async (gpu) => {
  const unindexed = (values, size) => QUAD.indices.flatMap((i) => values.slice(size * i, size * i + size));
  const forms = {
    plain: {},
    interleaved: { interleaved: true },
    unindexed: {
      attributes: {
        POSITION: unindexed(POSITION, 3),
        NORMAL: unindexed(NORMAL, 3),
        TEXCOORD_0: unindexed(TEXCOORD_0, 2),
      },
      indices: null,
    },
    quantised: {
      extension: 'KHR_mesh_quantization',
      attributes: {
        POSITION: Int16Array.from(POSITION, (value) => 32767 * value),
        NORMAL: Int8Array.from(NORMAL, (value) => 127 * value),
        TEXCOORD_0: Uint8Array.from(TEXCOORD_0, (value) => 255 * value),
      },
    },
    meshopt: { extension: 'EXT_meshopt_compression' },
    draco: { extension: 'KHR_draco_mesh_compression' },
    webp: { extension: 'EXT_texture_webp', format: 'webp' },
  };
  // With a margin, so that a quad of the wrong size shows.
  const camera = lookAt([0, 0, 5], [0, 0, 0], { type: 'orthographic', halfHeight: 2 });
  const corners = [1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 0, 1];
  for (const [name, { extension, interleaved, format, ...mesh }] of Object.entries(forms)) {
    const file = new GltfBuilder();
    if (extension) file.extension(extension).setRequired(true);
    const bytes = corners.map((value) => 255 * value);
    const material = matte(file).setBaseColorTexture(await file.texture(bytes, 2, format));
    material.getBaseColorTextureInfo().setMagFilter(9728);
    file.addMesh({ material, ...mesh });
    addSun(file);
    const image = await render(gpu, await loadFiles({ 'a.glb': await file.glb({ interleaved }) }), { camera });
    expect(pixelAt(image, 2, 2), name).toEqual([0, 0, 0, 1]);
    expect(
      [5, 10].flatMap((y) => [5, 10].flatMap((x) => pixelAt(image, x, y))),
      name,
    ).toEqual(near(corners, 2));
  }

  const file = new GltfBuilder();
  file.extension('KHR_texture_basisu').setRequired(true);
  const texture = file.encodedTexture(solidKtx2([255, 188, 0, 255]), 'image/ktx2');
  file.addMesh({ material: matte(file).setBaseColorTexture(texture) });
  addSun(file);
  expect(pixelAt(await render(gpu, await file.load()), 8, 8)).toEqual(near([1, 0.503, 0, 1], 2));
});

gpuTest('a normal map is lit right with or without tangents and normals, and on a mirrored node', async (gpu) => {
  const TANGENT = [1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1];
  const wrongTangents = TANGENT.map((value) => -value);
  const [tilted, toSun] = [
    [0.36, 0.48, 0.8],
    [0.6, 0.48, 0.64],
  ];
  // The triangle hides part of a tilted normal's sky, and the rest makes up for it.
  const gain = 2 / (1 + tilted[2]);
  for (const [name, more] of Object.entries({
    both: { NORMAL, TANGENT },
    normals: { NORMAL },
    tangents: { TANGENT: wrongTangents },
  })) {
    for (const scale of [
      [1, 1, 1],
      [-1, 1, 1],
      [1, -1, 1],
    ]) {
      const file = new GltfBuilder();
      const material = matte(file).setNormalTexture(await normalMap(file, tilted));
      file.addMesh({ material, attributes: { POSITION, TEXCOORD_0, ...more } }).setScale(scale);
      addSun(file, toSun);
      const cosine = tilted.reduce((sum, value, axis) => sum + value * scale[axis] * toSun[axis], 0);
      const [red] = pixelAt(await render(gpu, await file.load()), 8, 8);
      expect(Math.abs(red / (gain * cosine) - 1), `${name}, scale ${scale}`).toBeLessThan(0.03);
    }
  }
});

gpuTest('a coarse sphere and a steep normal map have no dark rim in even light', async (gpu) => {
  const file = new GltfBuilder();
  const material = file.material().setMetallicFactor(0).setRoughnessFactor(0.3);
  const ball = file.addMesh({ material, ...sphere(6) });
  const options = { environment: WHITE_SKY, spp: 64, bounces: 4 };
  expect(Math.min(...channelOf((await render(gpu, await file.load(), options)).data))).toBeGreaterThan(0.85);

  ball.dispose();
  file.addMesh({ material: material.setNormalTexture(await normalMap(file, [-0.96, 0, 0.28])) });
  const camera = lookAt([5, 0, 0.5], [0, 0, 0], { type: 'orthographic', halfHeight: 0.05 });
  const grazing = await render(gpu, await file.load(), { ...options, camera, background: 'transparent' });
  expect(Math.min(...channelOf(grazing.data))).toBeGreaterThan(0.85);
});

gpuTest('primitives that share a material keep their own vertex colours, or none', async (gpu) => {
  const file = new GltfBuilder();
  const material = matte(file, [0.5, 0.5, 0.5]);
  const mesh = file.document.createMesh();
  const colors = [{ COLOR_0: Array(4).fill([1, 0.5, 0]).flat() }, {}, { COLOR_0: new Uint8Array(16).fill(51) }];
  colors.forEach((more, i) => {
    const strip = POSITION.map((value, at) => (at % 3 === 0 ? (value + 2 * i - 2) / 3 : value));
    mesh.addPrimitive(file.primitive({ material, attributes: { POSITION: strip, ...more } }));
  });
  file.addNode().setMesh(mesh);
  addSun(file);
  const image = await render(gpu, await file.load());
  const expected = [0.5, 0.25, 0, 1, 0.5, 0.5, 0.5, 1, 0.1, 0.1, 0.1, 1];
  expect([2, 8, 13].flatMap((x) => pixelAt(image, x, 8))).toEqual(near(expected, 2));
});

gpuTest('glass stays visible on a transparent canvas, whose colours are premultiplied', async (gpu) => {
  const file = new GltfBuilder();
  const glass = file.material().setMetallicFactor(0).setRoughnessFactor(0);
  const transmission = file.extension('KHR_materials_transmission').createTransmission().setTransmissionFactor(1);
  const volume = file.extension('KHR_materials_volume').createVolume().setThicknessFactor(1);
  glass.setExtension('KHR_materials_transmission', transmission).setExtension('KHR_materials_volume', volume);
  file.addMesh({ material: glass, ...sphere(32) });
  const options = { environment: WHITE_SKY, background: 'transparent', spp: 64, bounces: 12 };
  const image = await render(gpu, await file.load(), options);
  expect(pixelAt(image, 0, 0)).toEqual([0, 0, 0, 0]);
  const [middle, rim] = [8, 1].map((x) => pixelAt(image, x, 8)[3]);
  expect(middle).toBeGreaterThan(0.03);
  expect(middle).toBeLessThan(0.5);
  expect(rim).toBeGreaterThan(middle);
  // Clear glass in white light is white wherever it covers.
  expect(mean(channelOf(image.data)) / mean(channelOf(image.data, 3))).toBeCloseTo(1, 1);
});

gpuTest('an empty scene and one of degenerate triangles show the background', async (gpu) => {
  const flattened = new GltfBuilder();
  flattened.addMesh({ indices: [0, 0, 0, 0, 1, 1] });
  flattened.addMesh().setScale([0, 0, 0]);
  for (const file of [new GltfBuilder(), flattened]) {
    const scene = await file.load();
    const { camera } = defaultViewpoint(scene, poseScene(scene), 1);
    const { data } = await render(gpu, scene, { camera, environment: { radiance: [0.25, 0.5, 1] } });
    expect([...data]).toEqual(Array.from(data, (_, i) => [0.25, 0.5, 1, 1][i % 4]));
  }
});

gpuTest('a million vertices render', async (gpu) => {
  const file = new GltfBuilder();
  file.addMesh({ material: matte(file), ...wavySheet(999) });
  addSun(file);
  const image = await render(gpu, await file.load());
  const cosineAt = (x) => 1 / Math.hypot(1, 0.45 * Math.cos((9 * (x + 0.5)) / SIDE));
  for (const [i, red] of channelOf(image.data).entries()) expect(red).toBeCloseTo(cosineAt(i % SIDE), 1);
});

gpuTest('a small emissive mesh lights a closed room with little noise', async (gpu) => {
  const file = new GltfBuilder();
  file.addMesh({ material: matte(file, [0.5, 0.5, 0.5]) });
  file.addMesh({ material: matte(file).setDoubleSided(true), ...sphere(8) }).setScale([9, 9, 9]);
  const strength = file.extension('KHR_materials_emissive_strength').createEmissiveStrength().setEmissiveStrength(1e4);
  const lamp = file.material().setEmissiveFactor([1, 1, 1]).setExtension('KHR_materials_emissive_strength', strength);
  file.addMesh({ material: lamp }).setTranslation([0, 0, 6]).setRotation([1, 0, 0, 0]).setScale([0.05, 0.05, 1]);
  const camera = lookAt([0, 0, 1], [0, 0, 0], { type: 'orthographic', halfHeight: 0.1 });
  const reds = channelOf((await render(gpu, await file.load(), { camera, spp: 4 })).data);
  expect(mean(reds)).toBeCloseTo((0.5 / Math.PI) * ((1e4 * 0.1 ** 2) / 6 ** 2), 2);
  expect(relativeNoise(reds)).toBeLessThan(0.02);
});

gpuTest('history is reused as the camera moves over a transparent background', async (gpu) => {
  const file = new GltfBuilder();
  file.addMesh({ material: matte(file, [0.5, 0.5, 0.5]) }).setScale([0.75, 0.75, 1]);
  // Out of sight, a wall hides half of the sky and so makes the samples noisy.
  const wall = file.addMesh({ material: matte(file) });
  wall.setTranslation([0, 1.1, 0]).setRotation(FACE_DOWN).setScale([99, 99, 1]);
  const scene = await file.load();
  const options = { model: await loadModelFolder('fast'), environment: WHITE_SKY, background: 'transparent' };
  const errorOf = (image) => {
    const middle = pixelsOf({ width: 8, height: 8 }).map(([x, y]) => pixelAt(image, 4 + x, 4 + y)[0]);
    return Math.sqrt(mean(middle.map((red) => (red - 0.25) ** 2)));
  };
  for (const method of ['taa', 'neural']) {
    // Even counts give the last frame the same samples with history and without.
    const renderer = await open(gpu, scene, { method, sampling: 'uniform', ...options });
    const lastFrame = (first) => {
      for (let number = first; number <= 8; number++) {
        renderer.render({ camera: frontView((number - 8) / 64), number, cut: number === first });
      }
      return renderer.readImage();
    };
    const [moved, fresh] = [await lastFrame(0), await lastFrame(8)];
    expect(errorOf(moved), method).toBeLessThan(errorOf(fresh));
    expect(pixelAt(moved, 0, 8)[3], method).toBeLessThan(pixelAt(moved, 8, 8)[3] - 0.3);
  }
});

gpuTest('textures past the budget are reduced, with a warning', async (gpu) => {
  const file = new GltfBuilder();
  const red = await file.texture(
    Array(64 * 64)
      .fill([255, 0, 0, 255])
      .flat(),
    64,
  );
  file.addMesh({ material: matte(file).setBaseColorTexture(red) });
  addSun(file);
  const renderer = await open(gpu, await file.load(), { textureBudgetBytes: 8192 });
  expect(renderer.tracer.warnings).toEqual([expect.stringMatching(/texture/i)]);
  renderer.render({ camera: frontView() });
  expect(pixelAt(await renderer.readImage(), 8, 8)).toEqual(near([1, 0, 0, 1], 2));
});

gpuTest('with no options, models of any size, shade and light are framed and well exposed', async (gpu) => {
  const [white, black] = [0.9, 0.03].map((value) => [value, value, value]);
  for (const { color, scale = 1, lux = 0, background, bytes } of [
    { color: white, bytes: [190, 250] },
    { color: white, bytes: [190, 250], background: 'transparent', scale: 1e-6 },
    { color: black, bytes: [5, 60], background: 'transparent' },
    { color: white, bytes: [190, 250], lux: 1e5 },
  ]) {
    const file = new GltfBuilder();
    file.addMesh({ material: matte(file, color), ...sphere(16) }).setScale([scale, scale, scale]);
    addSun(file, [0, 0.6, 0.8], lux);
    const scene = await file.load();
    const size = { width: 96, height: 64 };
    const renderer = await open(gpu, scene, { size, environment: undefined, background, spp: 4 });
    renderer.render({ camera: defaultViewpoint(scene, poseScene(scene), 1.5).camera });
    const image = await renderer.readDisplayImage();
    const shade = mean(pixelsOf({ width: 8, height: 8 }).map(([x, y]) => pixelAt(image, 44 + x, 28 + y)[1]));
    expect(shade).toBeGreaterThan(bytes[0]);
    expect(shade).toBeLessThan(bytes[1]);
  }
});
