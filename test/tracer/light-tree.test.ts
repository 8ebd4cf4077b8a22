import { expect, test } from 'vitest';
import { SceneBuilder } from '../../src/scene/builtin/scene-builder.ts';
import { sphere } from '../../src/scene/builtin/shapes.ts';
import { poseScene } from '../../src/scene/pose.ts';
import { buildLightTree, triangleCount } from '../../src/tracer/lights/light-tree.ts';

test('the light tree is built in many small steps, whose progress only grows', () => {
  const builder = new SceneBuilder();
  builder.add(sphere(1, 128), builder.emitter([1, 1, 1]));
  const scene = builder.build('test');
  const fractions = [...buildLightTree(scene, poseScene(scene), { objects: [0], punctual: [] })];
  expect(fractions.length).toBeGreaterThan(triangleCount(scene, 0) / 256);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect(fractions.at(-1)).toBeCloseTo(1, 1);
});
