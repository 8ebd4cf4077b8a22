import { quat } from 'wgpu-matrix';
import type { Rgb } from '../material.ts';
import type { Quaternion, Vector3 } from '../scene.ts';

export const DEGREES = Math.PI / 180;
export const TURN = 2 * Math.PI;

export function smoothstep(from: number, to: number, value: number): number {
  const t = Math.min(1, Math.max(0, (value - from) / (to - from)));
  return t * t * (3 - 2 * t);
}

export function mixRgb(a: Rgb, b: Rgb, t: number): Rgb {
  return [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t, a[2] + (b[2] - a[2]) * t];
}

export function scaled([x, y, z]: Vector3, factor: number): Vector3 {
  return [x * factor, y * factor, z * factor];
}

export function moved(from: Vector3, direction: Vector3, distance = 1): Vector3 {
  return [from[0] + direction[0] * distance, from[1] + direction[1] * distance, from[2] + direction[2] * distance];
}

export function cross(a: Vector3, b: Vector3): Vector3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function lengthOf(v: Vector3): number {
  return Math.sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

export function normalized(v: Vector3): Vector3 {
  return scaled(v, 1 / lengthOf(v));
}

/** The direction `azimuth` degrees from +z towards +x, and `elevation` degrees above the horizon. */
export function directionAt(azimuth: number, elevation: number): Vector3 {
  const level = Math.cos(elevation * DEGREES);
  return [Math.sin(azimuth * DEGREES) * level, Math.sin(elevation * DEGREES), Math.cos(azimuth * DEGREES) * level];
}

/** Rolls about z, then pitches about x, then yaws about y, in degrees. */
export function turned(yaw: number, pitch = 0, roll = 0): Quaternion {
  const [x, y, z, w] = quat.fromEuler(pitch * DEGREES, yaw * DEGREES, roll * DEGREES, 'yxz');
  return [x, y, z, w];
}

/** The rotation that points a camera or light at `from` towards `target`, with +y up. */
export function aimed(from: Vector3, target: Vector3): Quaternion {
  const [x, y, z] = moved(from, target, -1);
  return turned(Math.atan2(x, z) / DEGREES, -Math.atan2(y, Math.hypot(x, z)) / DEGREES);
}
