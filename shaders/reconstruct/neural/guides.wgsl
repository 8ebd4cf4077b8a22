#include "../../frame/depth.wgsl"
#include "neural.wgsl"

@group(0) @binding(10) var albedo: texture_2d<f32>;
@group(0) @binding(11) var motion: texture_2d<f32>;

fn loadAlbedo(pixel: vec2i) -> vec3f {
  return saturate(finiteOrZero(textureLoad(albedo, pixel, 0)).rgb);
}

// Radiance is divided by this while it is filtered in space, so that textures stay sharp.
fn modulation(albedo: vec3f) -> vec3f {
  return albedo + 0.04;
}

fn loadMotion(pixel: vec2i) -> vec4f {
  let texel = textureLoad(motion, pixel, 0);
  if (!all(areFinite(texel))) {
    return vec4f(0.0, 0.0, NO_HISTORY_DEPTH, BACKGROUND_DEPTH);
  }
  return vec4f(texel.xy, min(texel.z, BACKGROUND_DEPTH), clamp(texel.w, 0.0, BACKGROUND_DEPTH));
}

fn logViewDepth(encoded: f32) -> f32 {
  return log2(max(decodeDepth(encoded), 1e-20));
}
