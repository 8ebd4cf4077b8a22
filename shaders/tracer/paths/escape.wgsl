#include "path.wgsl"

// How fast the background gives way to the environment as glass bends a ray: by half at 17 degrees.
const SEE_THROUGH_SHARPNESS = 16.0;

// One direction in proportion to the irradiance that it would give the bare ground. The chance that it is blocked is
// then the share of the light that is, with no noise in full light or in full shadow.
fn groundShadowRay(position: vec3f) -> Ray {
  var u = vertexRandom(LIGHT_DIMENSION);
  var total = sky.groundIrradiance;
  var chosen = LightSample();
  for (var i = 0u; i < lightCounts.punctual; i++) {
    let light = samplePunctual(i, position);
    let irradiance = luminance(light.arriving) * light.direction.y;
    if (irradiance > 0.0) {
      total += irradiance;
      let share = irradiance / total;
      if (u.x < share) {
        chosen = light;
        u.x = stretch(u.x, 0.0, share);
      } else {
        u.x = stretch(u.x, share, 1.0 - share);
      }
    }
  }
  if (!chosen.isPunctual && sky.groundIrradiance > 0.0) {
    return Ray(position, sampleSky(GROUND_CELLS, vec3f(0.0, 1.0, 0.0), u).direction, FAR);
  }
  return shadowRay(position, position, chosen);
}

// How much of a transparent background shows along the path. Alpha has no colour and cannot bend an image, so the
// tint of glass and what it refracts from the side come from the environment instead, which keeps the glass visible.
fn seeThroughShare() -> f32 {
  if (view.isTransparent == 0u || path.hasTurnedBack) {
    return 0.0;
  }
  if (!HAS_TRANSMISSION || path.step == 0u) {
    return 1.0;
  }
  let straightness = dot(path.direction, pathCameraRay(path.sequence, path.pixel).direction);
  let neutral = min(path.throughput.r, min(path.throughput.g, path.throughput.b));
  return neutral * pow(clamp(straightness, 1e-2, 1.0), SEE_THROUGH_SHARPNESS);
}

fn canEscapeCount() -> bool {
  return any(sky.scale != vec3f(0.0)) || (view.isTransparent != 0u && !path.hasTurnedBack);
}

// Ends a path that hit nothing. Gives the ray that decides whether the ground there is in shadow, or one of length 0.
fn escape() -> Ray {
  let origin = path.receiver.position;
  let fromSky = evaluateSky(path.direction, path.receiver.normal);
  let toGround = groundDistance(origin, path.direction);
  let odds = path.lightOdds * visibilityWeights(lightVisibility).x * sky.importance * fromSky.pdf;
  let share = seeThroughShare();
  let weight = select(1.0, misWeight(odds), toGround == FAR);
  let light = vec4f((path.throughput * weight - share) * fromSky.radiance, share);
  path.throughput = vec3f(0.0);
  path.sum = light;
  if (toGround == FAR) {
    return Ray();
  }
  let position = origin + toGround * path.direction;
  let opacity = groundOpacity(position);
  var shadow = Ray();
  if (opacity > 0.0) {
    shadow = groundShadowRay(vec3f(position.x, view.groundCenter.y, position.z));
  }
  path.pending = light * select(0.0, opacity, shadow.tMax > 0.0);
  path.sum -= path.pending;
  return shadow;
}
