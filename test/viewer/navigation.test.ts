import { expect, test } from 'vitest';
import { lookAt } from '../../src/scene/camera.ts';
import { navigate, shownCamera, targetDistance } from '../../src/viewer/navigation.ts';

const WIDE = { type: 'perspective', yFovRadians: Math.PI / 2 };
const from = (projection = WIDE) => ({ camera: lookAt([1, 2, 7], [1, 2, 3], projection), target: [1, 2, 3] });
const near = (values) => values.map((value) => expect.closeTo(value, 4));
const positionOf = ({ camera }) => [...camera.worldFromView.subarray(12, 15)];

test('the scene follows the pointer', () => {
  expect(positionOf(navigate(from(), { orbit: [0.5, 0] }))).toEqual(near([-3, 2, 3]));
  // The image is 8 units high at the target.
  expect(navigate(from(), { pan: [0.25, 0.5] }).target).toEqual(near([-1, 6, 3]));
  expect(positionOf(navigate(from(), { zoom: Math.LN2 }))).toEqual(near([1, 2, 5]));
  const { camera } = navigate(from({ type: 'orthographic', halfHeight: 3 }), { zoom: Math.LN2 });
  expect(camera.projection.halfHeight).toBeCloseTo(1.5);
});

test('the camera neither tips over the pole nor reaches its target', () => {
  const above = navigate(from(), { orbit: [0, 9] });
  expect(positionOf(above)[2]).toBeGreaterThan(3);
  expect(positionOf(above)[1]).toBeCloseTo(6);
  expect(targetDistance(navigate(from(), { zoom: 1000 }))).toBeGreaterThan(1e-4);
});

test('an upright screen keeps the width of the view, and the lens focuses on the target', () => {
  const { projection, lens } = shownCamera(from(), 0.5, 1);
  expect(Math.tan(projection.yFovRadians / 2)).toBeCloseTo(2);
  expect(lens.focusDistance).toBeCloseTo(4);
});
