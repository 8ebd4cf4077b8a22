// Holds a host's normals against those that its depth implies.
import { type Conventions, type HostGuideImages, viewFromNormals } from './host-guides.ts';

/** As stored; turned into view space; and as the depth implies, or 0. */
export type NormalProbe = Readonly<Record<'normal' | 'viewNormal' | 'slopeNormal', Float32Array>>;

/** About 3 degrees. One reading of a normal has to fit by this much better than another, to count. */
const CLEAR_MARGIN = 0.05;

const isSloped = ({ slopeNormal }: NormalProbe): boolean => slopeNormal.some((value) => value !== 0);

/** Whether the normals fit the depth clearly better when they are read by the `other` conventions. */
export function fitOtherSpace(surfaces: readonly NormalProbe[], images: HostGuideImages, other: Conventions): boolean {
  if (!images.camera?.viewFromWorld) return false;
  const m = viewFromNormals(images, other);
  const misfit = images.camera.clipFromView?.[11] ? distance : distanceFromLean;
  const gains = surfaces.filter(isSloped).map(({ normal: [x, y, z], viewNormal, slopeNormal }) => {
    const turned = [0, 1, 2].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z);
    return misfit(viewNormal, slopeNormal) - misfit(turned, slopeNormal);
  });
  const [better, worse] = [1, -1].map((sign) => gains.filter((gain) => sign * gain > CLEAR_MARGIN).length);
  return better > 16 + 0.1 * gains.length + 4 * worse;
}

function distance([x, y, z]: Iterable<number>, slope: Float32Array): number {
  return Math.hypot(x - slope[0], y - slope[1], z - slope[2]);
}

/** Without the lens, the depth shows only the direction in which a surface leans. */
function distanceFromLean([x, y]: Iterable<number>, slope: Float32Array): number {
  const along = Math.max(x * slope[0] + y * slope[1], 0) / (slope[0] ** 2 + slope[1] ** 2);
  return Math.hypot(x - along * slope[0], y - along * slope[1]);
}

/** Normals should lean the way that depth grows. Those of surfaces that slope alike are averaged, to cancel bumps. */
export function leanWrongly(surfaces: readonly NormalProbe[]): boolean {
  const sloped = surfaces.filter(isSloped);
  const sectors = Array.from({ length: 8 }, () => ({ probes: 0, error: [0, 0, 0] }));
  for (const { slopeNormal, viewNormal } of sloped) {
    const sector = sectors[Math.round((4 * Math.atan2(slopeNormal[1], slopeNormal[0])) / Math.PI) & 7];
    sector.probes++;
    sector.error = sector.error.map((sum, axis) => sum + viewNormal[axis] - slopeNormal[axis]);
  }
  const askew = sectors.filter(({ probes, error }) => Math.hypot(...error) > 0.25 * probes + Math.sqrt(probes));
  // A floor may fill most of the view, and its normal is right under any turn about the vertical.
  return askew.length >= 3 || askew.some(({ probes }) => probes > 0.35 * sloped.length);
}
