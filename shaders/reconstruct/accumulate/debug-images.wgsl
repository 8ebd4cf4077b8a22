#include "../../common/color.wgsl"
#include "../../frame/metering.wgsl"
#include "../../frame/samples.wgsl"

@group(0) @binding(0) var mean: texture_2d<f32>;
@group(0) @binding(1) var total: texture_2d<f32>;
@group(0) @binding(2) var<storage, read> metering: Metering;
@group(0) @binding(3) var historyWeight: texture_storage_2d<rgba16float, write>;
@group(0) @binding(4) var rejection: texture_storage_2d<rgba16float, write>;
@group(0) @binding(5) var variance: texture_storage_2d<rgba16float, write>;

// A mean keeps no variance, so one sample's is estimated from how far this frame lies from the frames before it.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let samples = loadSamples(pixel);
  let weight = 1.0 - samples.count / max(textureLoad(total, pixel, 0).r, max(samples.count, 1e-6));
  let error = luminance(samples.color.rgb - textureLoad(mean, pixel, 0).rgb) * metering.exposure;
  textureStore(historyWeight, pixel, vec4f(weight));
  textureStore(rejection, pixel, vec4f(f32(weight < 1e-6), 0.0, 0.0, 1.0));
  textureStore(variance, pixel, vec4f(min(samples.count * error * error / max(weight, 1e-6), LARGEST_F16)));
}
