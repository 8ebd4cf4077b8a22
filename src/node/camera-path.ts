import { defaultViewpoint, lookAt, orbit, sceneCamera, type Viewpoint } from '../scene/camera.ts';
import { chooseIndex } from '../scene/choose.ts';
import { poseScene } from '../scene/pose.ts';
import type { Camera, Projection, Scene, Vector3 } from '../scene/scene.ts';

export interface CameraPathOptions {
  /** One of the scene's cameras, by name or index. By default its first, or else one that frames the scene. */
  readonly camera?: string;
  readonly lookFrom?: Vector3;
  readonly lookAt?: Vector3;
  readonly yFovRadians?: number;
  /** About the point looked at. */
  readonly orbitRadiansPerFrame: number;
  readonly animation?: string;
  readonly fps: number;
  readonly apertureRadius: number;
  /** By default, the distance to the point looked at. */
  readonly focusDistance?: number;
}

/** Gives each frame's camera from its number alone, so that a sequence can be rendered in parts. */
export function cameraPath(scene: Scene, aspect: number, options: CameraPathOptions): (frame: number) => Camera {
  const { animation, fps, camera: choice } = options;
  const first = defaultViewpoint(scene, poseScene(scene, { animation }), aspect, choice);
  const targetDistance = distanceToTarget(first);
  const followsAnimation = animation !== undefined && scene.cameras.length > 0 && !options.lookFrom;

  const animatedViewpoint = (frame: number): Viewpoint => {
    const pose = poseScene(scene, { animation, time: frame / fps });
    const camera = sceneCamera(scene, pose, chooseIndex('camera', scene.cameras, choice ?? 0));
    const matrix = camera.worldFromView;
    const [x, y, z] = [0, 1, 2].map((i) => matrix[12 + i] - targetDistance * matrix[8 + i]);
    return { camera, target: [x, y, z] };
  };
  const cameraAt = (frame: number): Camera => {
    const viewpoint = adjusted(followsAnimation ? animatedViewpoint(frame) : first, options);
    const { camera } = orbit(viewpoint, frame * options.orbitRadiansPerFrame);
    const { apertureRadius, focusDistance = distanceToTarget(viewpoint) } = options;
    return apertureRadius > 0 ? { ...camera, lens: { apertureRadius, focusDistance } } : camera;
  };
  // An impossible camera is refused now, before the slow work.
  cameraAt(0);
  return cameraAt;
}

function adjusted({ camera, target }: Viewpoint, options: CameraPathOptions): Viewpoint {
  const { lookFrom, lookAt: aim, yFovRadians } = options;
  const projection: Projection = yFovRadians === undefined ? camera.projection : { type: 'perspective', yFovRadians };
  if (!lookFrom && !aim) return { camera: { ...camera, projection }, target };
  const [x, y, z] = camera.worldFromView.subarray(12);
  return { camera: lookAt(lookFrom ?? [x, y, z], aim ?? target, projection), target: aim ?? target };
}

function distanceToTarget({ camera: { worldFromView }, target }: Viewpoint): number {
  return Math.hypot(...target.map((value, i) => value - worldFromView[12 + i]));
}
