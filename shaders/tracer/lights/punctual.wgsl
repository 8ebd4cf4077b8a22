#include "../view.wgsl"
#include "punctual-list.wgsl"

struct LightSample {
  direction: vec3f,
  distance: f32,
  // Radiance, or from a punctual light the irradiance of a surface that faces it.
  arriving: vec3f,
  // By solid angle, or for a punctual light the probability of choosing it. 0 if there is no sample.
  pdf: f32,
  isPunctual: bool,
}

// The range window and the cone's falloff are those that KHR_lights_punctual recommends.
fn samplePunctual(index: u32, position: vec3f) -> LightSample {
  let light = punctualLights[index];
  if (index < lightCounts.suns) {
    return LightSample(-light.axis, FAR, light.intensity, 1.0, true);
  }
  let offset = light.position - position;
  let distanceSquared = max(dot(offset, offset), 1e-18);
  let direction = offset * inverseSqrt(distanceSquared);
  let reach = distanceSquared * light.inverseRangeSquared;
  let cone = saturate((dot(light.axis, -direction) - light.cosOuter) * light.coneScale);
  let falloff = saturate(1.0 - reach * reach) * cone * cone / distanceSquared;
  return LightSample(direction, sqrt(distanceSquared), light.intensity * falloff, 1.0, true);
}
