#include "merge-scales.wgsl"

@group(0) @binding(0) var filtered: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let pixel = headPixel(id);
  textureStore(filtered, pixel, roundToF16(filterAndMerge(pixel, thread)));
}
