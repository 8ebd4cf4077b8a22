import { expect, test } from 'vitest';
import { cameraPath } from '../../src/node/camera-path.ts';

const STILL = { orbitRadiansPerFrame: 0, fps: 10, apertureRadius: 0 };
const slide = { node: 0, path: 'translation', interpolation: 'linear' };
/** Only a camera, which slides from x = 0 to x = 10 in a second. */
const scene = {
  nodes: [{ name: '', parent: -1, translation: [0, 0, 5], rotation: [0, 0, 0, 1], scale: [1, 1, 1], morphWeights: [] }],
  primitives: [],
  objects: [],
  cameras: [{ name: 'main', node: 0, projection: { type: 'perspective', yFovRadians: 1 }, near: 0 }],
  animations: [
    {
      name: 'slide',
      duration: 1,
      channels: [{ ...slide, times: Float32Array.of(0, 1), values: Float32Array.of(0, 0, 5, 10, 0, 5) }],
    },
  ],
};
const positionOf = (camera) => [...camera.worldFromView.subarray(12, 15)];
const near = (values) => values.map((value) => expect.closeTo(value, 5));

test("an orbit's frame depends on its number alone", () => {
  const cameraAt = cameraPath(scene, 1, {
    ...STILL,
    lookFrom: [1, 2, 3],
    lookAt: [1, 0, 0],
    orbitRadiansPerFrame: Math.PI / 6,
  });
  expect(positionOf(cameraAt(3))).toEqual(near([4, 2, 0]));
  expect(positionOf(cameraAt(0))).toEqual(near([1, 2, 3]));
});

test("the scene's camera follows the animation", () => {
  const cameraAt = cameraPath(scene, 1, { ...STILL, animation: 'slide' });
  expect(positionOf(cameraAt(3))).toEqual(near([3, 0, 5]));
});

test('the lens focuses on the point looked at unless told otherwise', () => {
  const options = { ...STILL, lookAt: [3, 0, 1], apertureRadius: 0.1, yFovRadians: Math.PI / 2 };
  expect(cameraPath(scene, 1, options)(0)).toMatchObject({
    lens: { apertureRadius: 0.1, focusDistance: 5 },
    projection: { yFovRadians: Math.PI / 2 },
  });
  expect(cameraPath(scene, 1, { ...options, focusDistance: 2 })(0).lens.focusDistance).toBe(2);
});

test('an impossible camera is refused before any frame', () => {
  expect(() => cameraPath(scene, 1, { ...STILL, lookAt: [0, 0, 5] })).toThrow('two different');
  expect(() => cameraPath(scene, 1, { ...STILL, animation: 'walk' })).toThrow('"slide"');
});
