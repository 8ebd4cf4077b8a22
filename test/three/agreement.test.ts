import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { GltfBuilder, QUAD, wavySheet } from '../support/gltf.ts';
import { gpuTest, seededRandom } from '../support/gpu.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';
import { psnr, renderBothWays } from './agreement.ts';

/** Four sheets: mapped, layered, skinned and morphed, and instanced glass, under a spot light. */
async function testModel() {
  const file = new GltfBuilder();
  const random = seededRandom(1);
  const noise = (lowest = 0) =>
    file.texture(
      Array.from({ length: 64 }, () => lowest + (255 - lowest) * random()),
      4,
    );
  const extend = (owner, name, create) => {
    const property = file.extension(name)[create]();
    owner.setExtension(name, property);
    return property;
  };
  const place = (node, x, y) => node.setTranslation([x, y, 0]);

  const mapped = file
    .material()
    .setBaseColorTexture(await noise())
    .setMetallicRoughnessTexture(await noise());
  mapped
    .setNormalTexture(await noise(100))
    .setNormalScale(0.7)
    .setEmissiveTexture(await noise())
    .setEmissiveFactor([0.2, 0.1, 0]);
  extend(mapped.getNormalTextureInfo(), 'KHR_texture_transform', 'createTransform').setRotation(0.5).setScale([2, 1]);
  place(file.addMesh({ ...wavySheet(4), material: mapped }), -1, 1).setScale([-1, 1, 1]);

  const layered = file
    .material()
    .setBaseColorFactor([0.7, 0.3, 0.2, 0.8])
    .setAlphaMode('BLEND')
    .setMetallicFactor(0.5)
    .setRoughnessFactor(0.4);
  extend(layered, 'KHR_materials_clearcoat', 'createClearcoat')
    .setClearcoatFactor(0.8)
    .setClearcoatNormalTexture(await noise(100));
  extend(layered, 'KHR_materials_sheen', 'createSheen')
    .setSheenColorFactor([0.1, 0.4, 0.2])
    .setSheenRoughnessFactor(0.5);
  extend(layered, 'KHR_materials_iridescence', 'createIridescence')
    .setIridescenceFactor(0.9)
    .setIridescenceThicknessMaximum(600);
  extend(layered, 'KHR_materials_anisotropy', 'createAnisotropy').setAnisotropyStrength(0.8).setAnisotropyRotation(0.6);
  extend(layered, 'KHR_materials_specular', 'createSpecular')
    .setSpecularColorFactor([1, 0.5, 2])
    .setSpecularTexture(await noise());
  place(file.addMesh({ ...wavySheet(4), material: layered }), 1, 1);

  const attributes = {
    ...QUAD.attributes,
    COLOR_0: [1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0],
    JOINTS_0: Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0),
    WEIGHTS_0: [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0],
  };
  const targets = [{ POSITION: [0.5, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0] }];
  const skinned = file.addMesh({ attributes, targets, material: file.material().setMetallicFactor(0) });
  const hip = place(file.addNode('hip'), -1, -1);
  const knee = file.addNode('knee', hip);
  skinned.setSkin(file.document.createSkin().addJoint(hip).addJoint(knee)).getMesh().setWeights([0.5]);
  file.animate(knee, 'translation', [0, 1], [0, 0, 0, 1, -1, 1]);

  const glass = file.material().setBaseColorFactor([0.4, 0.9, 0.5, 1]).setMetallicFactor(0).setRoughnessFactor(0.2);
  extend(glass, 'KHR_materials_transmission', 'createTransmission').setTransmissionFactor(0.8);
  extend(glass, 'KHR_materials_volume', 'createVolume')
    .setThicknessFactor(1)
    .setAttenuationDistance(2)
    .setAttenuationColor([1, 0.5, 0.5]);
  extend(glass, 'KHR_materials_ior', 'createIOR').setIOR(1.8);
  const instanced = place(file.addMesh({ material: glass }), 1, -1).setScale([0.5, 0.8, 1]);
  extend(instanced, 'EXT_mesh_gpu_instancing', 'createInstancedMesh').setAttribute(
    'TRANSLATION',
    file.accessor([-1, 0, 0, 1, 0, 0.4], 3),
  );

  const lamp = extend(file.addNode().setTranslation([0.5, 0, 3]), 'KHR_lights_punctual', 'createLight');
  lamp.setType('spot').setIntensity(9).setRange(6).setInnerConeAngle(0.2).setOuterConeAngle(0.6);
  return file.glb();
}

async function expectAgreement(device, path) {
  const { ours, theirs, empty, warnings } = await renderBothWays(device, path);
  expect(warnings).toEqual([]);
  expect(psnr(ours, empty)).toBeLessThan(30);
  expect(psnr(ours, theirs)).toBeGreaterThan(40);
}

gpuTest("a model through three's GLTFLoader agrees with our loader's to 40 dB", async ({ device }) => {
  const path = join(temporaryFolder(), 'model.glb');
  await writeFile(path, await testModel());
  await expectAgreement(device, path);
});

const corpus = process.env.STEADYLIGHT_CORPUS;
for (const name of corpus ? ['Fox-meshopt.glb', 'NormalTangentMirrorTest-small.glb'] : []) {
  gpuTest(`${name} agrees to 40 dB`, ({ device }) => expectAgreement(device, join(corpus, 'formats/gltf', name)));
}
