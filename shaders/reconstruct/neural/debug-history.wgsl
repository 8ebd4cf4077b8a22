#include "../../common/color.wgsl"
#include "../../frame/samples.wgsl"
#include "exposure.wgsl"
#include "warp.wgsl"

@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var rejection: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var variance: texture_storage_2d<rgba16float, write>;

// The networks keep no variance, so this shows how far the samples lie from the result. They correct no colour either.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let samples = loadSamples(pixel);
  let error = luminance(samples.color.rgb - textureLoad(image, pixel, 0).rgb) * metering.exposure;
  let motion = loadMotion(pixel);
  let depthMatch = warpCues(footprintOf(pixel, motion), motion, 0.0).y;
  textureStore(rejection, pixel, vec4f(1.0 - depthMatch, 0.0, 0.0, 1.0));
  textureStore(variance, pixel, vec4f(select(0.0, min(error * error, LARGEST_F16), samples.count > 0.0)));
}
