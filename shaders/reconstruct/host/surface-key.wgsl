#include "../../common/color.wgsl"
#include "../../common/finite.wgsl"
#include "../../frame/depth.wgsl"
#include "../../frame/frame.wgsl"

@group(0) @binding(10) var albedo: texture_2d<f32>;
@group(0) @binding(11) var normal: texture_2d<f32>;
@group(0) @binding(12) var motion: texture_2d<f32>;

// What a point of a surface keeps from frame to frame, and so is known again by.
fn surfaceKey(pixel: vec2u, encodedDepth: f32) -> vec4f {
  let direction = textureLoad(normal, pixel, 0).xyz;
  let logDepth = log2(max(decodeDepth(encodedDepth), 1e-20));
  let grey = luminance(textureLoad(albedo, pixel, 0).rgb);
  return finiteOrZero(vec4f(logDepth, grey, 0.5 * (direction.xy + direction.z * vec2f(0.7, -0.4))));
}
