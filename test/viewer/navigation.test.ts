import { expect, test } from 'vitest';
import { lookAt } from '../../src/scene/camera.ts';
import { inFlight, navigate, rayThrough, shownCamera, targetDistance } from '../../src/viewer/navigation.ts';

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

test('in flight the camera turns where it stands, and takes its target along', () => {
  const turned = navigate(from(), inFlight({ orbit: [1, 0] }));
  expect([...positionOf(turned), ...turned.target]).toEqual(near([1, 2, 7, -3, 2, 7]));
  expect(navigate(from(), inFlight({ zoom: 0.5 })).target).toEqual(near([1, 2, 1]));
  expect(positionOf(navigate(from(), { fly: [1, 0.5, 2] }))).toEqual(near([5, 4, -1]));
});

test('a ray goes through the point that is aimed at', () => {
  expect(rayThrough(from().camera, [0.25, -0.5])).toMatchObject({ origin: [1, 2, 7], direction: near([0.5, 1, -1]) });
  const parallel = rayThrough(from({ type: 'orthographic', halfHeight: 3 }).camera, [0.25, -0.5]);
  expect(parallel).toMatchObject({ origin: [2.5, 5, 7], direction: near([0, 0, -1]) });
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
