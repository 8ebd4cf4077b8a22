#include "motion.wgsl"

@group(0) @binding(1) var albedo: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var normal: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var motion: texture_storage_2d<rgba32float, write>;
@group(0) @binding(4) var objectId: texture_storage_2d<r32uint, write>;

const AREA_RAYS = 4u;

// In view space. A pixel's rays are the next four points of one Sobol sequence that all pixels share: one in each
// quarter, row and column, and together with those of the frames before, an ever finer cover. Sharing it keeps noise
// out of the guides.
fn guideRay(pixel: vec2u, index: u32) -> CameraRay {
  if (view.isAreaSampled == 0u) {
    return viewRay(pixel, vec2f(0.0), vec2f(0.0));
  }
  let sequence = startSequence(vec2u(0u), frame.number, index, AREA_RAYS, ~frame.seed);
  var lens = vec2f(0.0);
  if (view.apertureRadius > 0.0) {
    lens = pointOnDisc(random2(sequence, 1u));
  }
  return viewRay(pixel, random2(sequence, 0u) - 0.5, lens);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = id.xy;
  if (!isInFrame(vec2i(pixel))) {
    return;
  }
  let rays = select(1u, AREA_RAYS, view.isAreaSampled != 0u);
  var albedoSum = vec4f(0.0);
  var normalSum = vec3f(0.0);
  var nearest = Sight();
  var nearestRay = 0u;
  var freeList = 0u;
  for (var i = 0u; i < rays; i++) {
    coverageThreshold = (f32(i) + 0.5) / f32(rays);
    let sight = followSight(toWorld(guideRay(pixel, i)), freeList);
    albedoSum += sight.albedo;
    normalSum += sight.normal;
    if (i == 0u || sight.length < nearest.length) {
      nearest = sight;
      nearestRay = i;
      freeList = MAX_CROSSINGS - freeList;
    }
  }
  textureStore(albedo, pixel, saturate(finiteOrZero(albedoSum / f32(rays))));
  textureStore(normal, pixel, finiteOrZero(vec4f(normalSum / f32(rays), 0.0)));
  textureStore(motion, pixel, sightMotion(nearest, MAX_CROSSINGS - freeList, guideRay(pixel, nearestRay)));
  textureStore(objectId, pixel, vec4u(nearest.objectId));
}
