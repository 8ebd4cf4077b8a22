import { vec3d } from 'wgpu-matrix';
import { lookAt, type Viewpoint } from '../scene/camera.ts';
import type { Ray } from '../scene/raycast.ts';
import type { Camera, Projection, Vector3 } from '../scene/scene.ts';

/** In image heights, with x to the right and y down. */
export type Offset = readonly [x: number, y: number];

/** A step of the camera. */
export interface Gesture {
  readonly orbit?: Offset;
  /** Turns the camera where it stands. */
  readonly look?: Offset;
  readonly pan?: Offset;
  /** In units of the distance to the target, which comes along. */
  readonly fly?: readonly [right: number, up: number, forward: number];
  /** The natural logarithm of how much larger things appear. */
  readonly zoom?: number;
}

/** For a drag of one image height. */
const ORBIT_RADIANS = Math.PI;
const LOOK_RADIANS = Math.PI / 2;
const STEEPEST_RADIANS = Math.PI / 2 - 0.01;
/** Nearer to the target than this share of its coordinates, or farther than the limit, f32 positions break down. */
const LEAST_RELATIVE_DISTANCE = 1e-4;
const DISTANCE_LIMITS = [1e-6, 1e9] as const;

export function positionOf({ worldFromView }: Camera): Vector3 {
  return vectorOf((i) => worldFromView[12 + i]);
}

export function targetDistance({ camera, target }: Viewpoint): number {
  return vec3d.distance([...positionOf(camera)], [...target]);
}

/** What a gesture means to someone who flies: turning the head in place of orbiting, and advancing for zooming. */
export function inFlight({ orbit, pan, zoom = 0, fly = [0, 0, zoom] }: Gesture): Gesture {
  return { look: orbit, pan, fly };
}

/** The gesture that turns the camera about its target, anticlockwise as seen from above. */
export function turnBy(radians: number): Gesture {
  return { orbit: [-radians / ORBIT_RADIANS, 0] };
}

/** Moves the camera so that the scene follows the pointer. */
export function navigate(viewpoint: Viewpoint, gesture: Gesture): Viewpoint {
  const { orbit = [0, 0], look = [0, 0], pan = [0, 0], fly = [0, 0, 0], zoom = 0 } = gesture;
  const { camera } = viewpoint;
  const axes = camera.worldFromView;
  const before = targetDistance(viewpoint);
  const nearest = Math.max(DISTANCE_LIMITS[0], LEAST_RELATIVE_DISTANCE * Math.hypot(...viewpoint.target));
  const distance = clamp(before * Math.exp(-zoom), Math.min(nearest, before), DISTANCE_LIMITS[1]);
  const imageHeight = 2 * halfHeightAt(camera.projection, before);
  const panned = (i: number): number => imageHeight * (pan[1] * axes[4 + i] - pan[0] * axes[i]);
  const flown = (i: number): number => before * (fly[0] * axes[i] + (i === 1 ? fly[1] : 0) - fly[2] * axes[8 + i]);
  // The right axis gives the heading even when the camera looks straight down.
  const yaw = Math.atan2(-axes[2], axes[0]) - orbit[0] * ORBIT_RADIANS + look[0] * LOOK_RADIANS;
  const raised = Math.asin(clamp(axes[9], -1, 1)) + orbit[1] * ORBIT_RADIANS - look[1] * LOOK_RADIANS;
  const pitch = clamp(raised, -STEEPEST_RADIANS, STEEPEST_RADIANS);
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  const turned = (i: number): number => (gesture.look ? axes[12 + i] - distance * back[i] : viewpoint.target[i]);
  const target = vectorOf((i) => turned(i) + panned(i) + flown(i));
  return placed(
    viewpoint,
    vectorOf((i) => target[i] + distance * back[i]),
    target,
  );
}

/** The same camera elsewhere. Its near plane, and its extent if orthographic, scale with the target's distance. */
export function placed(viewpoint: Viewpoint, from: Vector3, target: Vector3): Viewpoint {
  const { projection, near = 0 } = viewpoint.camera;
  const factor = vec3d.distance([...from], [...target]) / targetDistance(viewpoint);
  const camera = lookAt(from, target, projection.type === 'orthographic' ? widened(projection, factor) : projection);
  return { camera: { ...camera, near: near * factor }, target };
}

/** The ray through a point that is given in image heights from the centre. */
export function rayThrough({ worldFromView: axes, projection, near = 0 }: Camera, [x, y]: Offset): Ray {
  const across = (i: number): number => 2 * halfHeightAt(projection, 1) * (x * axes[i] - y * axes[4 + i]);
  const isParallel = projection.type === 'orthographic';
  return {
    origin: vectorOf((i) => axes[12 + i] + (isParallel ? across(i) : 0)),
    direction: vectorOf((i) => (isParallel ? 0 : across(i)) - axes[8 + i]),
    near,
  };
}

/** The camera as rendered: on an upright screen its field of view spans the width, and it focuses on the target. */
export function shownCamera(viewpoint: Viewpoint, aspect: number, depthOfField: number): Camera {
  const { camera } = viewpoint;
  const focusDistance = targetDistance(viewpoint);
  const lens = depthOfField > 0 ? { apertureRadius: 0.04 * depthOfField * focusDistance, focusDistance } : undefined;
  return { ...camera, projection: aspect < 1 ? widened(camera.projection, 1 / aspect) : camera.projection, lens };
}

function halfHeightAt(projection: Projection, distance: number): number {
  return projection.type === 'perspective' ? distance * Math.tan(projection.yFovRadians / 2) : projection.halfHeight;
}

function widened(projection: Projection, factor: number): Projection {
  const halfHeight = factor * halfHeightAt(projection, 1);
  return projection.type === 'perspective'
    ? { type: 'perspective', yFovRadians: 2 * Math.atan(halfHeight) }
    : { type: 'orthographic', halfHeight };
}

function vectorOf(component: (axis: number) => number): Vector3 {
  return [component(0), component(1), component(2)];
}

function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}
