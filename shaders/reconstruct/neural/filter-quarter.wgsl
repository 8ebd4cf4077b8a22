#include "apply-kernel.wgsl"

@group(0) @binding(0) var filtered: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = headPixel(id);
  textureStore(filtered, pixel, roundToF16(applyKernel(noisy, pixel, 0u)));
}
