#include "surface-key.wgsl"

@group(0) @binding(0) var keys: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (isInFrame(vec2i(id.xy))) {
    textureStore(keys, id.xy, surfaceKey(id.xy, textureLoad(motion, id.xy, 0).w));
  }
}
