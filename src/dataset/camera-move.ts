import { vec3d } from 'wgpu-matrix';
import type { Dice } from '../scene/builtin/dice.ts';
import { framingViewpoint, lookAt, orbit, sceneCamera } from '../scene/camera.ts';
import { hitDistance } from '../scene/raycast.ts';
import type { Camera, Pose, Scene, Vector3 } from '../scene/scene.ts';

/** A clip stands for a window of a larger image, so its pixels span angles from a 1080p image's to a thumbnail's. */
const PIXEL_RADIANS = [0.0008, 0.005] as const;
const SPEED_PX_PER_FRAME = [0.2, 20] as const;
const STILL_CHANCE = 0.13;
const DEPTH_OF_FIELD_CHANCE = 0.06;

export interface CameraMove {
  readonly isStill: boolean;
  at(frame: number): Camera;
}

function along(origin: Vector3, direction: Vector3, distance: number): Vector3 {
  return [
    origin[0] + distance * direction[0],
    origin[1] + distance * direction[1],
    origin[2] + distance * direction[2],
  ];
}

function unit([x, y, z]: Vector3): Vector3 {
  return along([0, 0, 0], [x, y, z], 1 / vec3d.length([x, y, z]));
}

/** A random move near one of the scene's cameras. Undefined if it would look at nothing. */
export function randomCameraMove(scene: Scene, pose: Pose, side: number, dice: Dice): CameraMove | undefined {
  const { worldFromView: m } =
    scene.cameras.length > 0
      ? sceneCamera(scene, pose, dice.integer(0, scene.cameras.length - 1))
      : orbit(framingViewpoint(scene, pose, 1), dice.between(0, 2 * Math.PI)).camera;
  const start: Vector3 = [m[12], m[13], m[14]];
  const reach = (origin: Vector3, direction: Vector3): number =>
    hitDistance(scene, pose, { origin, direction, near: 0 });

  const aim = unit(
    along(
      [-m[8], -m[9], -m[10]],
      dice.direction(),
      dice.weighted([
        [3, 0.3],
        [5, 0.6],
        [2, 2],
      ]),
    ),
  );
  const depth = reach(start, aim);
  if (depth === Infinity) return undefined;
  const target = along(start, aim, depth);
  // Stopping short of the first surface keeps the camera inside the room.
  const stride = unit(along(aim, dice.direction(), 1.2));
  const eye = along(start, stride, dice.between(0, 0.7) * Math.min(depth, reach(start, stride)));
  const gaze = unit(along(target, eye, -1));
  const distance = Math.min(reach(eye, gaze), vec3d.distance([...eye], [...target]));
  if (distance < 0.1 * depth) return undefined;
  return moveAbout(eye, along(eye, gaze, distance), distance, side, dice);
}

function moveAbout(eye: Vector3, target: Vector3, distance: number, side: number, dice: Dice): CameraMove {
  const pixelRadians = dice.logBetween(...PIXEL_RADIANS);
  const projection = { type: 'perspective', yFovRadians: Math.min(side * pixelRadians, 1.5) } as const;
  const isStill = dice.chance(STILL_CHANCE);
  const step = isStill ? 0 : dice.logBetween(...SPEED_PX_PER_FRAME) * pixelRadians * distance;
  const [eyeStep, targetStep] = [step * dice.between(0, 2.5), dice.chance(0.3) ? 0 : step];
  const [eyeHeading, targetHeading, swerve] = [dice.direction(), dice.direction(), dice.direction()];
  const apertureRadius = dice.logBetween(2, 20) * pixelRadians * distance;
  const lens = dice.chance(DEPTH_OF_FIELD_CHANCE) ? { apertureRadius, focusDistance: distance } : undefined;
  return {
    isStill,
    at(frame) {
      const from = along(eye, eyeHeading, frame * eyeStep);
      const to = along(target, along(targetHeading, swerve, 0.3 * Math.tanh(frame / 10)), frame * targetStep);
      return { ...lookAt(from, to, projection), lens };
    },
  };
}
