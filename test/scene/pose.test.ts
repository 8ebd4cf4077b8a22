import { describe, expect, test } from 'vitest';
import { mat4, quat, vec3 } from 'wgpu-matrix';
import { sceneBounds } from '../../src/scene/bounds.ts';
import { defaultViewpoint, lookAt, orbit, sameCamera, sceneCamera } from '../../src/scene/camera.ts';
import { findAnimation, poseScene, samePose, worldFromNode } from '../../src/scene/pose.ts';
import { GltfBuilder, wavySheet } from '../support/gltf.ts';
import { near } from './near.ts';

const PERSPECTIVE = { type: 'perspective', yFovRadians: 1 };

async function animated(path, times, values, interpolation) {
  const file = new GltfBuilder();
  const node = file.addMesh();
  file.addMesh({ parent: node });
  file.animate(node, path, times, values, { interpolation, name: 'Walk' });
  const scene = await file.load();
  return { scene, at: (time) => worldFromNode(poseScene(scene, { animation: 'Walk', time }), 0) };
}

describe('poses', () => {
  test('a child is placed by parent * T * R * S', async () => {
    const file = new GltfBuilder();
    const rotation = [...quat.fromEuler(0.3, -1.1, 2, 'xyz')];
    const place = (node) => node.setTranslation([1, 2, 3]).setRotation(rotation).setScale([2, -1, 0.5]);
    place(file.addMesh({ parent: place(file.addNode()) }));
    const local = mat4.scale(mat4.multiply(mat4.translation([1, 2, 3]), mat4.fromQuat(rotation)), [2, -1, 0.5]);
    expect([...worldFromNode(poseScene(await file.load()), 1)]).toEqual(near(mat4.multiply(local, local)));
  });

  test('linear keys hold before the first, reach the last, then repeat in both directions', async () => {
    const { at } = await animated('translation', [1, 2, 4], [10, 0, 0, 20, 0, 0, 60, 0, 0]);
    expect([0, 1.5, 3, 4, 5.5, -1].map((time) => at(time)[12])).toEqual([10, 15, 40, 60, 15, 40]);
  });

  test('step keys change at the key', async () => {
    const { at } = await animated('translation', [0, 1, 2], [1, 0, 0, 2, 0, 0, 3, 0, 0], 'STEP');
    expect([0.99, 1, 1.99].map((time) => at(time)[12])).toEqual([1, 2, 2]);
  });

  test('cubic keys reproduce t cubed from its values and slopes', async () => {
    const keys = [99, 1, 3, 27, 27, 99].flatMap((value) => [value, 0, 0]);
    const { at } = await animated('translation', [1, 3], keys, 'CUBICSPLINE');
    expect([1, 1.5, 2.75, 3].map((time) => at(time)[12])).toEqual(near([1, 1.5 ** 3, 2.75 ** 3, 27]));
  });

  test.each([1, -1])('rotation turns evenly and the short way, with a key of sign %i', async (sign) => {
    const end = [0, 0, sign * Math.sin(1), sign * Math.cos(1)];
    const { at } = await animated('rotation', [0, 1], [0, 0, 0, 1, ...end]);
    expect([...at(0.25)]).toEqual(near(mat4.rotationZ(0.5)));
  });

  test('a held key gives the same pose, bit for bit', async () => {
    const key = [...quat.fromEuler(0.3, 0.4, 0.5, 'xyz')];
    const { scene } = await animated('rotation', [0, 1, 2], [...key, ...key, 0, 0, 0, 1]);
    const pose = (time) => poseScene(scene, { animation: 0, time });
    expect([samePose(pose(0.1), pose(0.73)), samePose(pose(0.1), pose(1.1))]).toEqual([true, false]);
  });

  test('visibility is animated and inherited', async () => {
    const { scene } = await animated('scale', [0], [1, 1, 1]);
    const keys = { times: new Float32Array([0, 1]), values: new Float32Array([1, 0]) };
    const channels = [{ node: 0, path: 'visible', interpolation: 'step', ...keys }];
    const blinking = { ...scene, animations: [{ name: '', duration: 2, channels }] };
    const visible = (time) => [...poseScene(blinking, { animation: 0, time }).visible];
    expect([...visible(0.5), ...visible(1.5)]).toEqual([1, 1, 0, 0]);
  });

  test('an override replaces only what it gives', async () => {
    const { scene } = await animated('translation', [0, 1], [0, 0, 0, 4, 0, 0]);
    const pose = poseScene(scene, { animation: 0, time: 1, overrides: new Map([[0, { scale: [2, 2, 2] }]]) });
    expect(sceneBounds(scene, pose)).toEqual({ min: [2, -2, 0], max: [6, 2, 0] });
  });

  test('bad arguments are named', async () => {
    const { scene } = await animated('scale', [0], [1, 1, 1]);
    const override = (node, values) => () => poseScene(scene, { overrides: new Map([[node, values]]) });
    expect(findAnimation(scene, '0').name).toBe('Walk');
    expect(() => findAnimation(scene, 'Run')).toThrow('There is no animation "Run". Use one of 0 "Walk".');
    expect(() => poseScene(scene, { animation: 0, time: Number.NaN })).toThrow('time is NaN');
    expect(override(2, {})).toThrow('from 0 to 1');
    expect(override(0, { scale: [1, Number.NaN, 1] })).toThrow('scale of node 0');
    expect(override(0, { position: [0, 0, 0] })).toThrow('Unknown option "position"');
  });
});

describe('cameras', () => {
  test.each([[[1, 2, 3]], [[0, 5, 0]], [[0, -5, 0]], [[1e-12, 5, 0]]])('lookAt from %j is rigid', (from) => {
    const { worldFromView } = lookAt(from, [0, 0, 0], PERSPECTIVE);
    expect([...vec3.transformMat4([0, 0, -Math.hypot(...from)], worldFromView)]).toEqual(near([0, 0, 0]));
    expect(mat4.determinant(worldFromView)).toBeCloseTo(1, 5);
    expect(worldFromView[1]).toBeCloseTo(0, 6);
  });

  test('lookAt refuses a target at the camera', () => {
    expect(() => lookAt([1, 1, 1], [1, 1, 1], PERSPECTIVE)).toThrow('two different, finite points');
  });

  test("a file's camera loses its scale and aims at the first surface on its axis", async () => {
    const file = new GltfBuilder();
    for (const z of [-3, 1, 9]) file.addMesh().setTranslation([0, 0, z]);
    file.addCamera().setTranslation([0.5, 0, 5]).setScale([0.01, 3, 7]);
    file.addCamera('aside').setTranslation([4, 0, 5]);
    const scene = await file.load();
    const pose = poseScene(scene);
    expect([...sceneCamera(scene, pose, 0).worldFromView]).toEqual(near(mat4.translation([0.5, 0, 5])));
    expect(defaultViewpoint(scene, pose, 1).target).toEqual(near([0.5, 0, 1]));
    expect(defaultViewpoint(scene, pose, 1, 'aside').target).toEqual(near([4, 0, 3]));
    expect(() => defaultViewpoint(scene, pose, 1, 2)).toThrow('There is no camera 2');
  });

  test.each([
    [16 / 9, 1],
    [0.4, 1e-4],
    [1, 1e4],
  ])('at aspect %f, a model of size %f nearly fills the image', async (aspect, size) => {
    const file = new GltfBuilder();
    const sheet = wavySheet(6);
    file
      .addMesh(sheet)
      .setScale([size, size, size])
      .setTranslation([7 * size, 0, 0]);
    const scene = await file.load();
    const { camera } = defaultViewpoint(scene, poseScene(scene), aspect);
    const clipFromView = mat4.perspective(camera.projection.yFovRadians, aspect, size / 10, 100 * size);
    const viewFromModel = mat4.multiply(mat4.inverse(camera.worldFromView), worldFromNode(poseScene(scene), 0));
    const reach = [...sheet.indices].flatMap((i) => {
      const point = sheet.attributes.POSITION.slice(3 * i);
      return [...vec3.transformMat4(point, mat4.multiply(clipFromView, viewFromModel)).slice(0, 2)];
    });
    expect([Math.min(...reach), Math.max(...reach)]).toEqual(near([-0.88, 0.88], 3));
  });

  test('orbit keeps the target in the centre and the lens as it is', () => {
    const lens = { apertureRadius: 0.1, focusDistance: 3 };
    const start = { camera: { ...lookAt([1, 2, 4], [1, 0, 1], PERSPECTIVE), lens }, target: [1, 0, 1] };
    const { camera } = orbit(start, Math.PI / 2);
    expect([...camera.worldFromView]).toEqual(near(lookAt([4, 2, 1], [1, 0, 1], PERSPECTIVE).worldFromView));
    expect(camera.lens).toEqual(lens);
    const others = [orbit(start, 0).camera, camera, { ...start.camera, lens: undefined }];
    expect(others.map((other) => sameCamera(start.camera, other))).toEqual([true, false, false]);
  });
});
