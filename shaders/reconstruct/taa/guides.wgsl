#include "../../common/finite.wgsl"
#include "../../frame/depth.wgsl"
#include "../../frame/frame.wgsl"

// A guide that the host lacks is bound as one texel of zeros.
@group(0) @binding(93) var motion: texture_2d<f32>;
@group(0) @binding(94) var normal: texture_2d<f32>;
@group(0) @binding(95) var objectId: texture_2d<u32>;

fn withinTexture(pixel: vec2i, size: vec2u) -> vec2i {
  return min(pixel, vec2i(size) - 1);
}

// A pixel whose motion is not finite has no history.
fn motionAt(pixel: vec2i) -> vec4f {
  let texel = textureLoad(motion, pixel, 0);
  return select(vec4f(0.0, 0.0, NO_HISTORY_DEPTH, BACKGROUND_DEPTH), texel, all(areFinite(texel)));
}

// Of unit length. Where there is none, all pixels get the same one, so that tests on it pass.
fn normalAt(pixel: vec2i) -> vec3f {
  let n = finiteOrZero(textureLoad(normal, withinTexture(pixel, textureDimensions(normal)), 0)).xyz;
  return normalize(select(vec3f(0.0, 0.0, 1.0), n, dot(n, n) > 1e-8));
}

fn objectIdAt(pixel: vec2i) -> u32 {
  return textureLoad(objectId, withinTexture(pixel, textureDimensions(objectId)), 0).x;
}
