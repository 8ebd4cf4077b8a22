import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { loadSceneFile } from '../../src/node/scene-file.ts';
import { GltfBuilder } from '../support/gltf.ts';

const root = mkdtempSync(join(tmpdir(), 'steadylight-side-files-'));
const at = (path) => join(root, path);
let gltf = null;

function write(path, content) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), content);
}

beforeAll(async () => {
  const file = new GltfBuilder();
  file.addMesh({ material: file.material().setBaseColorTexture((await file.texture()).setURI('oak.png')) });
  const { json, resources } = await file.gltf();
  gltf = json;
  write('chair/model/model.bin', resources['model.bin']);
  const folders = ['chair/model/deep', 'chair/Textures/wood', 'chair/private', 'chair/model-2', 'chair', 'textures'];
  for (const folder of folders) write(`${folder}/oak.png`, resources['oak.png']);
  symlinkSync(at('chair/private'), at('chair/model/link'));
  symlinkSync(at('chair/private'), at('chair/maps'));
  symlinkSync(at('chair/model'), at('shortcut'));
});

afterAll(() => rmSync(root, { recursive: true }));

function loadWithImage(uri, options, folder = 'chair/model') {
  write('chair/model/model.gltf', JSON.stringify({ ...gltf, images: [{ uri }] }));
  return loadSceneFile(at(`${folder}/model.gltf`), options);
}

test.each(['deep/oak.png', '../model/deep/oak.png', '../Textures/wood/oak.png'])('%s is read', async (uri) => {
  expect((await loadWithImage(uri)).images).toHaveLength(1);
});

test('the scene itself may be named through a link', async () => {
  expect((await loadWithImage('deep/oak.png', {}, 'shortcut')).images).toHaveLength(1);
});

test.each([
  '../oak.png',
  '../private/oak.png',
  '../private/absent.png',
  '../model-2/oak.png',
  '../../textures/oak.png',
  '%2E%2E%2Fprivate%2Foak.png',
  '..\\private\\oak.png',
  'link/oak.png',
  '../maps/oak.png',
])('%s is refused, with the way to allow it', async (uri) => {
  await expect(loadWithImage(uri)).rejects.toThrow(/leads out of the scene's folder.*--allow-read/);
});

test('an absolute path is refused, also if escaped', async () => {
  await expect(loadWithImage(at('chair/oak.png'))).rejects.toThrow(/only paths relative/);
  await expect(loadWithImage(encodeURIComponent(at('chair/oak.png')))).rejects.toThrow(/leads out/);
});

test('the user can allow a folder, by the option or the variable', async () => {
  const allowedFolders = [at('chair/private')];
  expect((await loadWithImage('link/oak.png', { allowedFolders })).images).toHaveLength(1);
  await expect(loadWithImage('../oak.png', { allowedFolders })).rejects.toThrow(/leads out/);
  vi.stubEnv('STEADYLIGHT_ALLOW_READ', at('chair'));
  expect((await loadWithImage('../oak.png')).images).toHaveLength(1);
  vi.unstubAllEnvs();
});
