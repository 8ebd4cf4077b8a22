#include "../../common/color.wgsl"
#include "../geometry/load-surface.wgsl"
#include "../geometry/ray.wgsl"
#include "../materials/coverage.wgsl"
#include "../materials/emission.wgsl"
#include "light-tree.wgsl"
#include "punctual.wgsl"
#include "sky.wgsl"

// Light is sampled by choosing a kind (the sky, the suns or the light tree), then a light, then a point on it.
struct LightWeights {
  // For each kind, its estimated irradiance times its weight.
  kinds: vec3f,
  // The importances of the tree's top clusters.
  top: vec4f,
}

fn sunImportance(index: u32, receiver: Receiver) -> f32 {
  let sun = punctualLights[index];
  return luminance(sun.intensity) * max(-dot(sun.axis, receiver.normal), receiver.minCosine);
}

fn totalSunImportance(receiver: Receiver) -> f32 {
  var total = 0.0;
  for (var i = 0u; i < lightCounts.suns; i++) {
    total += sunImportance(i, receiver);
  }
  return total;
}

fn weighLights(receiver: Receiver, kindWeights: vec3f) -> LightWeights {
  var top = vec4f(0.0);
  if (lightCounts.inTree > 0u) {
    top = siblingImportances(0u, receiver);
  }
  return LightWeights(kindWeights * vec3f(sky.importance, totalSunImportance(receiver), dot(top, vec4f(1.0))), top);
}

// By solid angle, of a uniform point on the triangle, seen along `offset`.
fn trianglePdf(surface: Surface, offset: vec3f) -> f32 {
  let distanceSquared = dot(offset, offset);
  let projectedArea = surface.area * abs(dot(surface.geometricNormal, offset)) * inverseSqrt(distanceSquared);
  return distanceSquared / max(projectedArea, 1e-18 * distanceSquared);
}

fn sampleTriangle(point: TrianglePoint, position: vec3f) -> LightSample {
  let surface = loadSurface(point);
  let offset = offsetRayOrigin(surface, position - surface.position) - position;
  let distance = length(offset);
  if (distance == 0.0) {
    return LightSample();
  }
  let direction = offset / distance;
  let coverage = materialCoverage(surface.material, surface.uv, surface.color.a);
  let radiance = coverage * materialEmission(surface, -direction);
  return LightSample(direction, distance, radiance, trianglePdf(surface, surface.position - position), false);
}

fn sampleTree(receiver: Receiver, top: vec4f, u: vec2f) -> LightSample {
  let choice = chooseTreeLight(receiver, top, u.x);
  if (choice.probability == 0.0) {
    return LightSample();
  }
  let cluster = lightClusters[choice.index];
  var sample: LightSample;
  if (cluster.owner == PUNCTUAL_CLUSTER) {
    sample = samplePunctual(cluster.index, receiver.position);
  } else {
    let barycentrics = pointInTriangle(replenish(vec2f(choice.u, u.y), choice.probability));
    sample = sampleTriangle(TrianglePoint(cluster.owner, cluster.index, barycentrics), receiver.position);
  }
  sample.pdf *= choice.probability;
  return sample;
}

fn sampleSuns(receiver: Receiver, u: f32) -> LightSample {
  let total = totalSunImportance(receiver);
  var left = u * total;
  var index = 0u;
  for (; index + 1u < lightCounts.suns; index++) {
    left -= sunImportance(index, receiver);
    if (left < 0.0) {
      break;
    }
  }
  var sample = samplePunctual(index, receiver.position);
  sample.pdf = sunImportance(index, receiver) / total;
  return sample;
}

fn sampleLight(receiver: Receiver, weights: LightWeights, random: vec2f) -> LightSample {
  let kind = chooseOfFour(vec4f(weights.kinds, 0.0), random.x);
  let u = replenish(vec2f(kind.u, random.y), kind.probability);
  var sample = LightSample();
  if (kind.index == 2u) {
    sample = sampleTree(receiver, weights.top, u);
  } else if (kind.index == 1u) {
    sample = sampleSuns(receiver, u.x);
  } else if (kind.probability > 0.0) {
    let fromSky = sampleSky(SURFACE_CELLS, receiver.normal, u);
    // The sky behind the ground may be in shadow, which only a path that goes there finds out.
    let isOpen = groundDistance(receiver.position, fromSky.direction) == FAR;
    sample = LightSample(fromSky.direction, FAR, fromSky.radiance, select(0.0, fromSky.pdf, isOpen), false);
  }
  sample.pdf *= kind.probability;
  return sample;
}

// From `origin`, which is `position` moved off its surface, to just short of the light.
fn shadowRay(origin: vec3f, position: vec3f, light: LightSample) -> Ray {
  if (light.distance == FAR) {
    return Ray(origin, light.direction, FAR);
  }
  return Ray(origin, position - origin + light.direction * light.distance, 0.99999);
}
