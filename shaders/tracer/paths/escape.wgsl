#include "path.wgsl"

const GROUND_SKY_CANDIDATES = 8u;
// How fast the background gives way to the environment as glass bends a ray: by half at 17 degrees.
const SEE_THROUGH_SHARPNESS = 16.0;

// One direction in proportion to the irradiance that it would give the bare ground, by resampling. Whether it is
// blocked then estimates the share of the light that is, with no noise in full light or in full shadow.
fn groundShadowRay(position: vec3f) -> Ray {
  const UP = vec3f(0.0, 1.0, 0.0);
  let skyCandidates = select(GROUND_SKY_CANDIDATES, 1u, sky.levels == 0u);
  let shift = vertexRandom(GROUND_DIMENSION);
  var u = vertexRandom(LIGHT_DIMENSION).x;
  var chosen = LightSample();
  var total = 0.0;
  for (var i = 0u; i < skyCandidates + lightCounts.punctual; i++) {
    var light: LightSample;
    if (i < skyCandidates) {
      // Half are drawn by the sky's brightness and half by the cosine, from a shifted lattice.
      let point = min(fract(shift + f32(i) / f32(skyCandidates) * vec2f(1.0, 3.0)), vec2f(BELOW_ONE));
      var candidate: SkySample;
      if ((i & 1u) == 0u) {
        candidate = evaluateSky(cosineDirection(UP, point), UP);
      } else {
        candidate = sampleSky(UP, point);
      }
      let pdf = 0.5 * f32(skyCandidates) * (candidate.pdf + cosinePdf(candidate.direction, UP));
      light = LightSample(candidate.direction, FAR, candidate.radiance, pdf, false);
    } else {
      light = samplePunctual(i - skyCandidates, position);
    }
    let weight = luminance(light.arriving) * light.direction.y / max(light.pdf, 1e-20);
    if (weight > 0.0) {
      total += weight;
      let share = weight / total;
      if (u < share) {
        chosen = light;
        u = stretch(u, 0.0, share);
      } else {
        u = stretch(u, share, 1.0 - share);
      }
    }
  }
  return shadowRay(position, position, chosen);
}

// How much of a transparent background shows along the path. Alpha has no colour and cannot bend an image, so the
// tint of glass and what it refracts from the side come from the environment instead, which keeps the glass visible.
fn seeThroughShare(slot: u32) -> f32 {
  if (view.isTransparent == 0u || path.hasTurnedBack) {
    return 0.0;
  }
  if (!HAS_TRANSMISSION || path.step == 0u) {
    return 1.0;
  }
  let straightness = dot(path.direction, pathCameraRay(loadTask(slot).pixel).direction);
  let neutral = min(path.throughput.r, min(path.throughput.g, path.throughput.b));
  return neutral * pow(clamp(straightness, 1e-2, 1.0), SEE_THROUGH_SHARPNESS);
}

// Ends a path that hit nothing. Gives the ray that decides whether the ground there is in shadow, or one of length 0.
fn escape(slot: u32) -> Ray {
  let origin = path.receiver.position;
  let fromSky = evaluateSky(path.direction, path.receiver.normal);
  let toGround = groundDistance(origin, path.direction);
  let odds = path.lightOdds * visibilityWeights(lightVisibility).x * sky.importance * fromSky.pdf;
  let share = seeThroughShare(slot);
  let weight = select(1.0, misWeight(odds), toGround == FAR);
  path.pending = vec4f((path.throughput * weight - share) * fromSky.radiance, share);
  path.throughput = vec3f(0.0);
  if (toGround == FAR) {
    return Ray();
  }
  let position = origin + toGround * path.direction;
  return groundShadowRay(vec3f(position.x, view.groundCenter.y, position.z));
}
