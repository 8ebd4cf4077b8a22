import { expect, test } from 'vitest';
import { SteadylightError } from '../../src/error.ts';
import { defaultViewpoint } from '../../src/scene/camera.ts';
import { readScene } from '../../src/scene/gltf/read-scene.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { GltfBuilder, QUAD, wavySheet } from '../support/gltf.ts';
import { seededRandom } from '../support/gpu.ts';

const FILES = 400;
const ODD_VALUES = [undefined, null, -1, 0, 1, 2, 7, 0.5, 1e9, 1e300, 'x', true, [], {}];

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

/** Loads, poses and frames a file. It must give finite numbers, or be refused with a message. */
async function outcomeOf(bytes, resources) {
  const readSideFile = async (uri) => resources[uri] ?? Promise.reject(new Error('absent'));
  const decodeImage = async () => ({ width: 1, height: 1, data: new Uint8Array(4) });
  try {
    const scene = await readScene({ name: 'mutant', bytes, readSideFile, decodeImage }, {});
    const pose = poseScene(scene, { animation: scene.animations.length > 0 ? 0 : undefined, time: 0.3 });
    const { camera } = defaultViewpoint(scene, pose, 1);
    const isInRange = scene.primitives.every(({ indices, positions }) =>
      indices.every((i) => 3 * i < positions.length),
    );
    return isInRange && [...pose.worldFromNode, ...camera.worldFromView].every(Number.isFinite) ? 'loaded' : 'wrong';
  } catch (error) {
    return error instanceof SteadylightError ? 'refused' : error.stack;
  }
}

test.each([undefined, 'EXT_meshopt_compression', 'KHR_draco_mesh_compression'])(
  'mutated files load or are refused (compression: %s, seed 1)',
  async (compression) => {
    const random = seededRandom(1);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const file = await richFile(compression);
    const [glb, { json, resources }] = [await file.glb(), await file.gltf()];
    const scrambled = (bytes) => bytes.map((byte) => (random() < 3 / bytes.length ? 256 * random() : byte));
    const mutated = (value) => {
      const key = typeof value === 'object' && value && random() < 0.95 ? pick(Object.keys(value)) : undefined;
      return key === undefined
        ? pick(ODD_VALUES)
        : Object.assign(structuredClone(value), { [key]: mutated(value[key]) });
    };
    const encoded = (value) => new TextEncoder().encode(JSON.stringify(value));
    const mutants = [
      () => outcomeOf(scrambled(glb), {}),
      () => outcomeOf(encoded(json), { ...resources, 'model.bin': scrambled(resources['model.bin']) }),
      () => outcomeOf(encoded(mutated(json)), resources),
      () => outcomeOf(encoded(mutated(mutated(json))), resources),
    ];
    const outcomes = new Set();
    for (let i = 0; i < FILES; i++) outcomes.add(await mutants[i % mutants.length]());
    expect([...outcomes].sort()).toEqual(['loaded', 'refused']);
  },
);
