#include "../../common/finite.wgsl"
#include "geometry.wgsl"

// Turns a host's guides into those of src/frame/images.ts. Normals need no change.
@group(0) @binding(0) var hostAlbedo: texture_2d<f32>;
@group(0) @binding(1) var normal: texture_2d<f32>;
@group(0) @binding(2) var albedo: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var motion: texture_storage_2d<rgba32float, write>;

// Renderers mark a miss in each of these ways. A large depth that is stored in f16 may stop at its largest value.
fn isMiss(stored: f32) -> bool {
  let isFar = select(stored >= 1e10 || stored == LARGEST_F16, stored >= 1.0, geometry.depthKind == DEPTH_BUFFER);
  return !isFinite(stored) || stored <= 0.0 || isFar;
}

fn convertedMotion(pixel: vec2u) -> vec4f {
  if (geometry.depthKind == DEPTH_IN_MOTION) {
    return textureLoad(hostMotion, pixel, 0) * vec4f(geometry.uvFromMotion, 1.0, 1.0);
  }
  let stored = storedDepth(pixel);
  if (isMiss(stored) || all(textureLoad(normal, pixel, 0).xyz == vec3f(0.0))) {
    let far = vec4f(pointOnRay(pixel), f32(geometry.isPerspective == 0u));
    return vec4f(motionUvOf(pixel, far), BACKGROUND_DEPTH, BACKGROUND_DEPTH);
  }
  return motionOf(pixel, viewPoint(pixel, stored));
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (!isInFrame(vec2i(id.xy))) {
    return;
  }
  let converted = convertedMotion(id.xy);
  let reflectance = roundToF16(finiteOrZero(textureLoad(hostAlbedo, id.xy, 0))).rgb;
  let isUnknown = converted.w >= BACKGROUND_DEPTH && geometry.depthKind != DEPTH_IN_MOTION;
  textureStore(motion, id.xy, converted);
  textureStore(albedo, id.xy, vec4f(select(reflectance, vec3f(1.0), isUnknown), 0.0));
}
