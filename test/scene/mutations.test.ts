import { expect, test } from 'vitest';
import { defaultViewpoint } from '../../src/scene/camera.ts';
import { readScene } from '../../src/scene/gltf/read-scene.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { GltfBuilder, QUAD, wavySheet } from '../support/gltf.ts';
import { jsonBytes, mutationCount, mutator, outcomesOf } from '../support/mutations.ts';

async function richFile(compression) {
  const file = new GltfBuilder();
  if (compression) file.extension(compression).setRequired(true);
  const material = file.material('oak').setNormalTexture(await file.texture([128, 128, 255, 255]));
  material.setExtension('KHR_materials_volume', file.extension('KHR_materials_volume').createVolume());
  const parent = file.addMesh({ ...wavySheet(2), material });
  const attributes = { ...QUAD.attributes, JOINTS_0: new Uint8Array(16), WEIGHTS_0: new Array(16).fill(0.25) };
  const arm = file.addMesh({ parent, attributes, targets: [{ POSITION: QUAD.attributes.POSITION }] });
  const joint = file.addNode('joint', parent).setTranslation([1, 2, 3]);
  arm.setSkin(file.document.createSkin().addJoint(joint));
  file.animate(joint, 'rotation', [0, 1], [0, 0, 0, 1, 0, 1, 0, 0]);
  const light = file.extension('KHR_lights_punctual').createLight().setType('spot');
  file.addCamera().setExtension('KHR_lights_punctual', light);
  return file;
}

/** Loads, poses and frames a file, which must give finite numbers and indices in range. */
async function load(bytes, resources) {
  const readSideFile = async (uri) => resources[uri] ?? Promise.reject(new Error('absent'));
  const decodeImage = async () => ({ width: 1, height: 1, data: new Uint8Array(4) });
  const scene = await readScene({ name: 'mutant', bytes, readSideFile, decodeImage }, {});
  const pose = poseScene(scene, { animation: scene.animations.length > 0 ? 0 : undefined, time: 0.3 });
  const { camera } = defaultViewpoint(scene, pose, 1);
  expect(scene.primitives.every(({ indices, positions }) => indices.every((i) => 3 * i < positions.length))).toBe(true);
  expect([...pose.worldFromNode, ...camera.worldFromView].every(Number.isFinite)).toBe(true);
}

test.each([undefined, 'EXT_meshopt_compression', 'KHR_draco_mesh_compression'])(
  'mutated files load or are refused (compression: %s, seed 1)',
  async (compression) => {
    const { scrambled, mutated } = mutator(1);
    const file = await richFile(compression);
    const [glb, { json, resources }] = [await file.glb(), await file.gltf()];
    const mutants = [
      () => load(scrambled(glb), {}),
      () => load(jsonBytes(json), { ...resources, 'model.bin': scrambled(resources['model.bin']) }),
      () => load(jsonBytes(mutated(json)), resources),
      () => load(jsonBytes(mutated(mutated(json))), resources),
    ];
    expect(await outcomesOf(mutationCount(400), (i) => mutants[i % mutants.length]())).toEqual(['loaded', 'refused']);
  },
);
