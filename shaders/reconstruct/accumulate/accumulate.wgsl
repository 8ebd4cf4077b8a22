#include "../../frame/samples.wgsl"

struct Accumulation {
  continues: u32,
}

@group(0) @binding(0) var<uniform> accumulation: Accumulation;
@group(0) @binding(1) var previousMean: texture_2d<f32>;
@group(0) @binding(2) var previousTotal: texture_2d<f32>;
@group(0) @binding(3) var mean: texture_storage_2d<rgba32float, write>;
@group(0) @binding(4) var total: texture_storage_2d<r32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  var samples = loadSamples(pixel);
  if (accumulation.continues != 0u) {
    let count = samples.count + textureLoad(previousTotal, pixel, 0).r;
    let previous = textureLoad(previousMean, pixel, 0);
    samples = PixelSamples(previous + (samples.color - previous) * (samples.count / max(count, 1.0)), count);
  }
  textureStore(mean, pixel, samples.color);
  textureStore(total, pixel, vec4f(samples.count));
}
