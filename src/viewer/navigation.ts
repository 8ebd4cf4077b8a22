import { vec3d } from 'wgpu-matrix';
import { lookAt, type Viewpoint } from '../scene/camera.ts';
import type { Camera, Projection, Vector3 } from '../scene/scene.ts';

/** A step of the camera. Distances are in image heights, with x to the right and y down. */
export interface Gesture {
  readonly orbit?: readonly [x: number, y: number];
  readonly pan?: readonly [x: number, y: number];
  /** The natural logarithm of how much larger things appear. */
  readonly zoom?: number;
}

const RADIANS_PER_IMAGE_HEIGHT = Math.PI;
const STEEPEST_RADIANS = Math.PI / 2 - 0.01;
/** Nearer to the target than this share of its coordinates, or farther than the limit, f32 positions break down. */
const LEAST_RELATIVE_DISTANCE = 1e-4;
const DISTANCE_LIMITS = [1e-6, 1e9] as const;

export function targetDistance({ camera, target }: Viewpoint): number {
  return vec3d.distance([...camera.worldFromView.subarray(12, 15)], [...target]);
}

/** Moves the camera so that the scene follows the pointer. */
export function navigate(viewpoint: Viewpoint, { orbit = [0, 0], pan = [0, 0], zoom = 0 }: Gesture): Viewpoint {
  const { camera } = viewpoint;
  const axes = camera.worldFromView;
  const before = targetDistance(viewpoint);
  const nearest = Math.max(DISTANCE_LIMITS[0], LEAST_RELATIVE_DISTANCE * Math.hypot(...viewpoint.target));
  const distance = clamp(before * Math.exp(-zoom), Math.min(nearest, before), DISTANCE_LIMITS[1]);
  const imageHeight = 2 * halfHeightAt(camera.projection, before);
  const target = vectorOf((i) => viewpoint.target[i] + imageHeight * (pan[1] * axes[4 + i] - pan[0] * axes[i]));
  // The right axis gives the heading even when the camera looks straight down.
  const yaw = Math.atan2(-axes[2], axes[0]) - orbit[0] * RADIANS_PER_IMAGE_HEIGHT;
  const raised = Math.asin(clamp(axes[9], -1, 1)) + orbit[1] * RADIANS_PER_IMAGE_HEIGHT;
  const pitch = clamp(raised, -STEEPEST_RADIANS, STEEPEST_RADIANS);
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  const projection =
    camera.projection.type === 'orthographic' ? widened(camera.projection, distance / before) : camera.projection;
  const from = vectorOf((i) => target[i] + distance * back[i]);
  return { camera: { ...lookAt(from, target, projection), near: (camera.near ?? 0) * (distance / before) }, target };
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
