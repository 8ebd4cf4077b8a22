import { SteadylightError } from '../../error.ts';
import { outlines } from '../bounds.ts';
import { poseScene } from '../pose.ts';
import type { Scene } from '../scene.ts';
import type { Hierarchy } from './nodes.ts';

/** The tracer multiplies up to four lengths together in 32-bit floats. */
const LARGEST_COORDINATE = 1e9;

/** Refuses geometry that lies too far out at rest, which would otherwise vanish from the image without a word. */
export function checkExtent(scene: Scene, { placed }: Hierarchy): void {
  for (const { object, points } of outlines(scene, poseScene(scene))) {
    for (let i = 0; i < points.length; i++) {
      if (Math.abs(points[i]) <= LARGEST_COORDINATE) continue;
      const node = placed.values().find(({ drawnAt }) => drawnAt.includes(object.node));
      const problem = `The mesh of ${node?.where} reaches ${points[i].toPrecision(3)}`;
      const limit = `the limit is ${LARGEST_COORDINATE.toExponential()} from the origin`;
      throw new SteadylightError('limit', `${problem}; ${limit}. Scale the scene down, or delete stray vertices.`);
    }
  }
}
