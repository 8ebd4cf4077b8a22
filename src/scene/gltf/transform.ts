import { quatd, vec3d } from 'wgpu-matrix';
import type { SceneNode } from '../scene.ts';

export type Transform = Pick<SceneNode, 'translation' | 'rotation' | 'scale'>;

/** The cosine between two axes, above which a matrix counts as sheared rather than rounded. */
const SHEAR_TOLERANCE = 1e-3;

/** Splits a column-major matrix. Mirrored, flattened and tiny ones come out right; shear is lost, and reported. */
export function decompose(matrix: readonly number[]): Transform & { readonly isSheared: boolean } {
  const columns = [0, 4, 8].map((at) => matrix.slice(at, at + 3));
  const scale = columns.map((column) => Math.hypot(...column));
  if (vec3d.dot(vec3d.cross(columns[0], columns[1]), columns[2]) < 0) scale[0] = -scale[0];
  const axes = columns.map((column, i) => (scale[i] === 0 ? undefined : vec3d.divScalar(column, scale[i])));

  // An axis scaled to nothing has lost its direction; any that completes a right-handed frame will do.
  const first = Math.max(axes.findIndex(Boolean), 0);
  const [second, third] = [(first + 1) % 3, (first + 2) % 3];
  const a = axes[first] ?? vec3d.create(1, 0, 0);
  const across = axes[third] ?? (Math.abs(a[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0]);
  const b = axes[second] ?? vec3d.normalize(vec3d.cross(across, a));
  const c = axes[third] ?? vec3d.cross(a, b);
  const frame = new Float64Array(12);
  frame.set(a, 4 * first);
  frame.set(b, 4 * second);
  frame.set(c, 4 * third);

  const [x, y, z, w] = quatd.normalize(quatd.fromMat(frame));
  return {
    translation: [matrix[12], matrix[13], matrix[14]],
    rotation: [x, y, z, w],
    scale: [scale[0], scale[1], scale[2]],
    isSheared: [vec3d.dot(a, b), vec3d.dot(b, c), vec3d.dot(c, a)].some((cos) => Math.abs(cos) > SHEAR_TOLERANCE),
  };
}
