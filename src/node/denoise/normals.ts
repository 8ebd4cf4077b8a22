import { mat4, quat, vec3 } from 'wgpu-matrix';
import { SteadylightError } from '../../error.ts';
import { isNamed } from './pass-names.ts';
import type { Pass } from './passes.ts';

/** Of a sparse sample of the normals that are not 0. */
export interface NormalSurvey {
  readonly sum: readonly number[];
  readonly count: number;
  /** How many have unit length only once they are taken from 0..1 to -1..1. */
  readonly packed: number;
}

/** A prime, so that the sample does not fall into columns. */
const SURVEY_STEP = 7;

export function surveyNormals(normal: Float32Array): NormalSurvey {
  const isUnit = (x: number, y: number, z: number): boolean => Math.abs(x * x + y * y + z * z - 1) < 0.05;
  const survey = { sum: [0, 0, 0], count: 0, packed: 0 };
  for (let i = 0; i < normal.length; i += 4 * SURVEY_STEP) {
    const x = normal[i];
    const y = normal[i + 1];
    const z = normal[i + 2];
    const isBackground = x === y && y === z && (x === 0 || x === 0.5);
    if (isBackground || !Number.isFinite(x + y + z)) continue;
    survey.count++;
    if (!isUnit(x, y, z) && isUnit(2 * x - 1, 2 * y - 1, 2 * z - 1)) survey.packed++;
    for (let axis = 0; axis < 3; axis++) survey.sum[axis] += normal[i + axis];
  }
  return survey;
}

/**
 * Turns a pass's normals into the networks' view space. Blender's denoising normals are in its camera's, which looks
 * along +z. Others are mostly in world space, and files hold no camera, so their mean is turned towards the viewer.
 */
export function viewFromNormals(pass: Pass | undefined, surveys: readonly NormalSurvey[]): Float32Array {
  if (!pass) return mat4.identity();
  const total = (of: (survey: NormalSurvey) => number): number => surveys.reduce((sum, each) => sum + of(each), 0);
  if (total(({ packed }) => packed) > 0.4 * total(({ count }) => count)) {
    const found = `In ${pass.file.name}, the normals are stored from 0 to 1`;
    throw new SteadylightError('bad-image', `${found}. Add --packed-normals, or store them from -1 to 1.`);
  }
  const mean = vec3.normalize([0, 1, 2].map((axis) => total(({ sum }) => sum[axis])));
  if (isNamed(pass.layer, 'denoisingnormal') && mean[2] < 0) return mat4.scaling([1, 1, -1]);
  return mat4.fromQuat(quat.rotationTo(mean, [0, 0, 1]));
}
