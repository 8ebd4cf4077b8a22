import type { Camera as ThreeCamera } from 'three';
import { SteadylightError } from '../error.ts';
import type { Camera } from '../scene/scene.ts';
import type { Warn } from './warnings.ts';

/** The view is taken from the projection matrix, so zoom and focal length count once three has been told of them. */
export function convertCamera(source: ThreeCamera & { readonly near?: number }, warn: Warn): Camera {
  if (!source?.isCamera || source.near === undefined) {
    throw new SteadylightError('bad-option', `camera is ${source}. Give a PerspectiveCamera or an OrthographicCamera.`);
  }
  source.updateWorldMatrix(true, false);
  const { near, matrixWorld, projectionMatrix } = source;
  const clip = projectionMatrix.elements;
  const frame = matrixWorld.clone().extractRotation(matrixWorld).copyPosition(matrixWorld);
  const halfHeight = Math.abs(1 / clip[5]);
  if (clip[11] !== 0) {
    if (Math.hypot(clip[8], clip[9]) > 1e-6) warn(source, 'a perspective view offset or film offset is ignored.');
    const projection = { type: 'perspective', yFovRadians: 2 * Math.atan(halfHeight) } as const;
    return { worldFromView: new Float32Array(frame.elements), projection, near };
  }
  // Our view is centred on the camera and begins in front of it, so the camera moves to suit.
  frame.multiply(frame.clone().makeTranslation(-clip[12] / clip[0], -clip[13] / clip[5], Math.max(-near, 0)));
  const projection = { type: 'orthographic', halfHeight } as const;
  return { worldFromView: new Float32Array(frame.elements), projection, near: Math.max(near, 0) };
}
