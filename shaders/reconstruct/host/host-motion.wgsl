#include "geometry.wgsl"

@group(0) @binding(0) var motion: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (isInFrame(vec2i(id.xy))) {
    textureStore(motion, id.xy, motionOf(id.xy, viewPoint(id.xy, storedDepth(id.xy))));
  }
}
