#include "../../common/finite.wgsl"
#include "../../frame/depth.wgsl"
#include "../taa/output-grid.wgsl"

@group(0) @binding(0) var motion: texture_2d<f32>;
@group(0) @binding(1) var viewDepth: texture_storage_2d<r32float, write>;

// Takes the nearest sample: a mix of two depths would be a surface that does not exist.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(viewDepth);
  if (all(id.xy < size)) {
    let encoded = textureLoad(motion, nearestSample(vec2i(id.xy), size), 0).w;
    textureStore(viewDepth, id.xy, vec4f(decodeDepth(select(BACKGROUND_DEPTH, encoded, isFinite(encoded)))));
  }
}
