import { SteadylightError } from '../../error.ts';
import type { StructValues } from '../../gpu/struct.ts';
import { checkChoice, checkInteger, checkRange } from '../../options.ts';
import { worldFromNode } from '../../scene/pose.ts';
import type { Light, Pose, Scene } from '../../scene/scene.ts';

/** The length of `punctualLights` in punctual-list.wgsl. */
export const MAX_PUNCTUAL_LIGHTS = 1024;
const MAX_INTENSITY = 1e20;

export function checkLightCount({ name, lights }: Scene): void {
  if (lights.length <= MAX_PUNCTUAL_LIGHTS) return;
  const cause = `${name} has ${lights.length} punctual lights, and the limit is ${MAX_PUNCTUAL_LIGHTS}`;
  throw new SteadylightError('limit', `${cause}. Remove some, or make them emissive meshes.`);
}

export function checkLight(scene: Scene, light: Light): void {
  checkChoice("The light's type", light.type, ['directional', 'point', 'spot']);
  checkInteger("The light's node", light.node, 0, scene.nodes.length - 1);
  checkRange("The light's intensity", light.intensity, 0, MAX_INTENSITY);
  checkRange("The light's range", light.range, 0, Infinity);
  for (const channel of [0, 1, 2]) checkRange("The light's colour", light.color[channel], 0, MAX_INTENSITY);
  if (light.type !== 'spot') return;
  for (const key of ['innerConeAngle', 'outerConeAngle'] as const) checkRange(key, light[key], 0, Math.PI);
}

/** A `PunctualLight` of punctual-list.wgsl. */
export function punctualRecord(light: Light, pose: Pose): StructValues {
  const matrix = worldFromNode(pose, light.node);
  const back = [...matrix.subarray(8, 11)];
  const length = Math.hypot(...back);
  const axis = length > 0 ? back.map((value) => -value / length) : [0, 0, -1];
  const isSpot = light.type === 'spot';
  const cosOuter = isSpot ? Math.cos(light.outerConeAngle) : -1;
  return {
    position: matrix.subarray(12, 15),
    inverseRangeSquared: light.range > 0 ? light.range ** -2 : 0,
    axis: light.type === 'point' ? [0, 0, 0] : axis,
    cosOuter,
    intensity: light.color.map((value) => value * light.intensity * pose.visible[light.node]),
    coneScale: isSpot ? 1 / Math.max(0.001, Math.cos(light.innerConeAngle) - cosOuter) : 1,
  };
}
