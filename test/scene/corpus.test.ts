import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSceneFile } from '../../src/node/scene-file.ts';
import { sceneBounds } from '../../src/scene/bounds.ts';
import { defaultViewpoint } from '../../src/scene/camera.ts';
import { withTangents } from '../../src/scene/gltf/tangents.ts';
import { poseScene } from '../../src/scene/pose.ts';

const corpus = process.env.STEADYLIGHT_CORPUS;
const load = (path) => loadSceneFile(join(corpus, path));
const filesIn = (folder) =>
  readdirSync(join(corpus, folder), { recursive: true })
    .filter((path) => /\.(glb|gltf)$/.test(path))
    .map((path) => join(folder, path));

describe.skipIf(!corpus)('the corpus', () => {
  test.each(corpus ? ['formats/gltf', 'scenes'].flatMap(filesIn) : [])('%s gives a consistent scene', async (path) => {
    const scene = await load(path);
    expect(scene.objects.length).toBeGreaterThan(0);
    expect(scene.warnings.filter((warning) => !warning.startsWith('Points and lines'))).toEqual([]);
    expect(scene.nodes.every(({ parent }, index) => parent < index)).toBe(true);
    for (const object of scene.objects) {
      const { indices, positions, uvSets, tangents } = scene.primitives[object.primitive];
      const { textures } = scene.materials[object.material];
      const vertexCount = positions.length / 3;
      expect(indices.every((index) => index < vertexCount)).toBe(true);
      if (textures.normal) expect(tangents.length).toBe(4 * vertexCount);
      for (const { image, uvSet } of Object.values(textures)) {
        const { width, height, data } = scene.images[image];
        expect([data.length, uvSets[uvSet].length]).toEqual([4 * width * height, 2 * vertexCount]);
      }
    }
    for (const animation of [undefined, ...scene.animations.keys()]) {
      const { camera } = defaultViewpoint(scene, poseScene(scene, { animation, time: 0.4 }), 1.5);
      expect(camera.worldFromView.every(Number.isFinite)).toBe(true);
    }
  });

  test("triangle counts and bounds agree with the scenes' index", async () => {
    for (const entry of JSON.parse(readFileSync(join(corpus, 'scenes/index.json'), 'utf8'))) {
      const scene = await load(`scenes/${entry.name}.glb`);
      const corners = scene.objects.reduce((sum, { primitive }) => sum + scene.primitives[primitive].indices.length, 0);
      expect(corners / 3, entry.name).toBe(entry.triangles);
      const { min, max } = sceneBounds(scene, poseScene(scene));
      const expected = [...entry.min, ...entry.max];
      const errors = [...min, ...max].map((value, i) => Math.abs(value - expected[i]));
      expect(Math.max(...errors) / Math.max(...expected.map(Math.abs)), entry.name).toBeLessThan(0.002);
    }
  });

  test.each(['ETC1S', 'UASTC'])('KTX2 %s transcodes to the picture that WebP holds', async (codec) => {
    const [{ data }] = (await load(`formats/gltf/TextureCoordinateTest-KTX2-${codec}.glb`)).images;
    const [{ data: expected }] = (await load('formats/gltf/TextureCoordinateTest-WebP.glb')).images;
    expect(data.length).toBe(expected.length);
    expect(data.reduce((sum, value, i) => sum + Math.abs(value - expected[i]), 0) / data.length).toBeLessThan(2);
  });

  test('generated tangents agree with those that Blender exported', async () => {
    const [exported] = (await load('formats/gltf/NormalTangentMirrorTest-small.glb')).primitives;
    const generated = await withTangents(exported, exported.normals, exported.uvSets[0]);
    const agreeing = exported.indices.filter((vertex, corner) => {
      const tangent = generated.tangents.subarray(4 * generated.indices[corner]);
      return exported.tangents
        .subarray(4 * vertex, 4 * vertex + 4)
        .every((value, i) => Math.abs(value - tangent[i]) < 0.05);
    });
    expect(agreeing.length / exported.indices.length).toBeGreaterThan(0.99);
  });
});
