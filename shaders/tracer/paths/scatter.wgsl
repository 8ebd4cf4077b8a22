#include "../materials/bsdf.wgsl"
#include "path.wgsl"

// Normal maps and folded lobes take in a little light from below the shading normal's horizon.
const OPAQUE_MIN_COSINE = 0.02;
// From the second vertex on, a path whose throughput is below this plays Russian roulette to get back to it.
const ROULETTE_THROUGHPUT = 0.5;
// A scattered cone opens to this share of its lobe's angle. More would blur textures enough to tint indirect light.
const CONE_SHARE_OF_LOBE = 0.03;
const MAX_CONE_SPREAD = 0.1;

fn isLeaving(surface: Surface, direction: vec3f) -> bool {
  return dot(direction, surface.geometricNormal) > 0.0;
}

fn mediumTowards(surface: Surface, direction: vec3f) -> u32 {
  if (!isVolume(surface.material) || isLeaving(surface, direction) != isLeaving(surface, path.direction)) {
    return path.medium;
  }
  return select(surface.material, NO_INDEX, isLeaving(surface, direction));
}

fn transmittance(medium: u32, distance: f32) -> vec3f {
  if (!HAS_VOLUMES || medium == NO_INDEX || distance == FAR) {
    return vec3f(1.0);
  }
  return exp(-distance * volumeAbsorption(medium));
}

fn addEmission(surface: Surface, hit: Hit) {
  let emission = materialEmission(surface, -path.direction);
  if (all(emission == vec3f(0.0))) {
    return;
  }
  var odds = path.lightOdds;
  if (odds > 0.0) {
    let importance = triangleImportance(hit.point.object, hit.point.triangle, path.receiver);
    odds *= visibilityWeights(lightVisibility).z * importance * trianglePdf(surface, hit.t * path.direction);
  }
  path.sum += vec4f(path.throughput * emission * misWeight(odds), 0.0);
}

// Next-event estimation. Gives the shadow ray.
fn connectToLight(surface: Surface, bsdf: Bsdf) -> Ray {
  let weights = weighLights(path.receiver, visibilityWeights(lightVisibility));
  let total = dot(weights.kinds, vec3f(1.0));
  path.lightOdds = select(0.0, 1.0 / total, total > 0.0);
  let light = sampleLight(path.receiver, weights, vertexRandom(LIGHT_DIMENSION));
  if (light.pdf == 0.0) {
    return Ray();
  }
  let evaluation = evaluateBsdf(bsdf, light.direction);
  let weight = select(misWeight(evaluation.pdf / light.pdf), 1.0, light.isPunctual) / light.pdf;
  let arriving = light.arriving * transmittance(mediumTowards(surface, light.direction), light.distance);
  path.pending = vec4f(path.throughput * evaluation.value * arriving * weight, 0.0);
  if (maxComponent(path.pending.rgb) <= 0.0) {
    return Ray();
  }
  path.crossesPanes = light.isPunctual;
  return shadowRay(offsetRayOrigin(surface, light.direction), surface.position, light);
}

fn continuePath(surface: Surface, bsdf: Bsdf) {
  let lobe = vertexRandom(LOBE_DIMENSION);
  let sample = sampleBsdf(bsdf, vec3f(vertexRandom(DIRECTION_DIMENSION), lobe.x));
  path.throughput *= sample.weight;
  path.medium = mediumTowards(surface, sample.direction);
  path.direction = sample.direction;
  path.receiver.position = offsetRayOrigin(surface, sample.direction);
  path.hasTurnedBack = path.hasTurnedBack || !sample.isTransmission;
  if (sample.isDelta || sample.pdf == 0.0) {
    path.lightOdds = 0.0;
  } else {
    path.lightOdds /= sample.pdf;
    path.cone.spread = max(path.cone.spread, min(CONE_SHARE_OF_LOBE * inverseSqrt(sample.pdf), MAX_CONE_SPREAD));
  }
  let survival = maxComponent(path.throughput) / ROULETTE_THROUGHPUT;
  if (vertexIndex() > 0u && survival < 1.0) {
    path.throughput = select(vec3f(0.0), path.throughput / survival, lobe.y < survival);
  }
}

// Gathers the light at a hit and chooses the next direction. Gives the shadow ray, of length 0 if there is none.
fn scatter(hit: Hit) -> Ray {
  var surface = loadSurface(hit.point);
  // A volume's inside says where the path has been, even if it began there or crossed a nested volume.
  if (isVolume(surface.material) && isLeaving(surface, path.direction)) {
    path.medium = surface.material;
  }
  path.throughput *= transmittance(path.medium, hit.t);
  addEmission(surface, hit);

  let isLast = vertexIndex() == request.bounces;
  if (!isLast || (HAS_UNLIT && materialIs(surface.material, MATERIAL_UNLIT))) {
    path.cone.width += path.cone.spread * hit.t;
    let bsdf = loadBsdf(surface, -path.direction, coneFootprint(path.cone, path.direction, surface.geometricNormal));
    path.sum += vec4f(path.throughput * bsdf.unlitColor, 0.0);
    if (!isLast) {
      let isTranslucent = HAS_TRANSMISSION && maxComponent(bsdf.transmission) > 0.0;
      // A ray that went on through the surface would start on the wrong side of it.
      surface.position -= select(path.toCover, 0.0, isTranslucent) * path.direction;
      path.receiver = Receiver(surface.position, bsdf.facets.normal, select(OPAQUE_MIN_COSINE, 1.0, isTranslucent));
      path.lightOdds = 0.0;
      var shadow = Ray();
      if (hasSmoothLobes(bsdf)) {
        shadow = connectToLight(surface, bsdf);
      }
      continuePath(surface, bsdf);
      return shadow;
    }
  }
  path.throughput = vec3f(0.0);
  return Ray();
}
