import { mat4, vec3d } from 'wgpu-matrix';
import { SteadylightError } from '../error.ts';
import { checkInteger, checkRange } from '../options.ts';
import { outlines, sceneBounds } from './bounds.ts';
import { chooseIndex } from './choose.ts';
import { sameValues, worldFromNode } from './pose.ts';
import { hitDistance } from './raycast.ts';
import type { Camera, Pose, Projection, Scene, Vector3 } from './scene.ts';

/** A camera and the point that it turns about. */
export interface Viewpoint {
  readonly camera: Camera;
  readonly target: Vector3;
}

const FRAMING_Y_FOV_RADIANS = (35 * Math.PI) / 180;
/** From the front (+z, which glTF models face), 30 degrees to the side and 20 degrees above. */
const FRAMING_DIRECTION: Vector3 = [0.47, 0.342, 0.814];
/** The share of the image's width or height that a framed scene spans. */
const FRAMING_FILL = 0.88;

/** Keeps +y up. Looking straight down or up, +x stays to the right. */
export function lookAt(from: Vector3, target: Vector3, projection: Projection): Camera {
  const back = vec3d.subtract([...from], [...target]);
  const distance = vec3d.length(back);
  if (!(distance > 0 && distance < Infinity)) {
    const message = `The camera at [${from}] cannot look at [${target}]. Give two different, finite points.`;
    throw new SteadylightError('bad-option', message);
  }
  return { worldFromView: rigidFrame(from, back, [0, 1, 0]), projection };
}

/** One of the scene's own cameras where `pose` puts it. Its node's scale is ignored, as glTF asks. */
export function sceneCamera(scene: Scene, pose: Pose, index: number): Camera {
  checkInteger('camera', index, 0, scene.cameras.length - 1);
  const { node, projection, near } = scene.cameras[index];
  const matrix = worldFromNode(pose, node);
  return { worldFromView: rigidFrame(column(matrix, 3), column(matrix, 2), column(matrix, 1)), projection, near };
}

/** The chosen camera, or else the scene's first, or else a three-quarter view that just holds the scene. */
export function defaultViewpoint(scene: Scene, pose: Pose, aspect: number, choice?: number | string): Viewpoint {
  if (choice === undefined && scene.cameras.length === 0) return framingViewpoint(scene, pose, aspect);
  const camera = sceneCamera(scene, pose, chooseIndex('camera', scene.cameras, choice ?? 0));
  const origin = column(camera.worldFromView, 3);
  const direction = toVector(vec3d.negate([...column(camera.worldFromView, 2)]));
  let distance = hitDistance(scene, pose, { origin, direction, near: camera.near ?? 0 });
  if (distance === Infinity) {
    const { center, radius } = boundingSphere(scene, pose);
    const centerDepth = vec3d.dot(vec3d.subtract([...center], [...origin]), [...direction]);
    distance = centerDepth > 0.01 * radius ? centerDepth : radius;
  }
  return { camera, target: advance(origin, direction, distance) };
}

/** A three-quarter view in which the scene nearly fills an image of this width over height. */
export function framingViewpoint(scene: Scene, pose: Pose, aspect: number): Viewpoint {
  checkRange('aspect', aspect, 1e-5, 1e5);
  const { center, radius } = boundingSphere(scene, pose);
  const frame = rigidFrame(center, FRAMING_DIRECTION, [0, 1, 0]);
  const [right, up, back] = [0, 1, 2].map((index) => column(frame, index));
  const slopeY = FRAMING_FILL * Math.tan(FRAMING_Y_FOV_RADIANS / 2);
  const slopeX = slopeY * aspect;

  // Slide each side of the view's pyramid inwards until it touches the scene; the camera is where the sides meet.
  const sides = [
    advance(scaled(back, slopeX), right, 1),
    advance(scaled(back, slopeX), right, -1),
    advance(scaled(back, slopeY), up, 1),
    advance(scaled(back, slopeY), up, -1),
  ];
  const reach = sides.map(() => -Infinity);
  for (const { points } of outlines(scene, pose)) {
    sides.forEach((side, index) => {
      reach[index] = Math.max(reach[index], farthestAlong(points, center, side));
    });
  }
  const [toRight, toLeft, toTop, toBottom] = reach.map((value) => (value === -Infinity ? radius : value));
  const distance = Math.max((toRight + toLeft) / (2 * slopeX), (toTop + toBottom) / (2 * slopeY), radius);
  const target = advance(advance(center, right, (toRight - toLeft) / 2), up, (toTop - toBottom) / 2);
  const projection = { type: 'perspective', yFovRadians: FRAMING_Y_FOV_RADIANS } as const;
  return { camera: lookAt(advance(target, back, distance), target, projection), target };
}

/** Turns the camera about the vertical line through the target, anticlockwise as seen from above. */
export function orbit({ camera, target }: Viewpoint, radians: number): Viewpoint {
  checkRange('The orbit angle', radians, -Number.MAX_VALUE, Number.MAX_VALUE);
  if (radians === 0) return { camera, target };
  const worldFromView = mat4.multiply(mat4.rotationY(radians), camera.worldFromView);
  const offset = vec3d.subtract([...column(camera.worldFromView, 3)], [...target]);
  worldFromView.set(advance(target, toVector(vec3d.rotateY(offset, [0, 0, 0], radians)), 1), 12);
  return { camera: { ...camera, worldFromView }, target };
}

export function sameCamera(a: Camera, b: Camera): boolean {
  return sameValues(a.worldFromView, b.worldFromView) && sameValues(optics(a), optics(b));
}

function optics({ projection, near = 0, lens }: Camera): number[] {
  const view = projection.type === 'perspective' ? [projection.yFovRadians, 0] : [0, projection.halfHeight];
  return [...view, near, lens?.apertureRadius ?? 0, lens?.focusDistance ?? 0];
}

function boundingSphere(scene: Scene, pose: Pose): { center: Vector3; radius: number } {
  const { min, max } = sceneBounds(scene, pose);
  return { center: scaled(advance(min, max, 1), 0.5), radius: vec3d.distance([...min], [...max]) / 2 || 1 };
}

function farthestAlong(points: Float32Array, origin: Vector3, [x, y, z]: Vector3): number {
  let farthest = -Infinity;
  for (let i = 0; i < points.length; i += 3) {
    farthest = Math.max(farthest, x * points[i] + y * points[i + 1] + z * points[i + 2]);
  }
  return farthest - (x * origin[0] + y * origin[1] + z * origin[2]);
}

/** A right-handed frame whose z is along `back` and whose y is as near to `up` as can be. */
function rigidFrame(position: Vector3, back: ArrayLike<number>, up: Vector3): Float32Array {
  const z = unit(back) ?? [0, 0, 1];
  const across = vec3d.cross([...(unit(up) ?? [0, 1, 0])], [...z]);
  const spare: Vector3 = Math.abs(z[0]) < 0.9 ? [1, 0, 0] : [0, 0, -1];
  const right = vec3d.length(across) > 1e-9 ? across : advance(spare, z, -vec3d.dot([...spare], [...z]));
  const x = unit(right) ?? spare;
  return new Float32Array([...x, 0, ...vec3d.cross([...z], [...x]), 0, ...z, 0, ...position, 1]);
}

function unit(vector: ArrayLike<number>): Vector3 | undefined {
  const length = Math.hypot(vector[0], vector[1], vector[2]);
  return length > 0 ? scaled(toVector(vector), 1 / length) : undefined;
}

function column(matrix: Float32Array, index: number): Vector3 {
  return toVector(matrix.subarray(4 * index));
}

function toVector(values: ArrayLike<number>): Vector3 {
  return [values[0], values[1], values[2]];
}

function scaled(vector: Vector3, factor: number): Vector3 {
  return advance([0, 0, 0], vector, factor);
}

function advance(from: Vector3, direction: Vector3, distance: number): Vector3 {
  return [from[0] + distance * direction[0], from[1] + distance * direction[1], from[2] + distance * direction[2]];
}
