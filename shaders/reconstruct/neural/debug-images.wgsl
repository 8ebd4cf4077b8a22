#include "blend-parts.wgsl"

@group(0) @binding(0) var filteredCurrent: texture_storage_2d<rgba32float, write>;
@group(0) @binding(1) var filteredHistory: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var historyWeight: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let pixel = headPixel(id);
  let parts = blendParts(pixel, thread);
  if (isInFrame(pixel)) {
    let unexpose = vec4f(vec3f(1.0 / metering.exposure), 1.0);
    textureStore(filteredCurrent, pixel, parts.current * unexpose);
    textureStore(filteredHistory, pixel, parts.history * unexpose);
    textureStore(historyWeight, pixel, vec4f(parts.historyWeight));
  }
}
