#include "transfer.wgsl"

@group(0) @binding(2) var<storage, read> output: array<vec3f>;
@group(0) @binding(3) var image: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) tiles: vec3u) {
  if (any(id.xy >= textureDimensions(radiance))) {
    return;
  }
  let exposed = linearFromPerceptual(max(output[id.y * 16u * tiles.x + id.x], vec3f(0.0)));
  textureStore(image, id.xy, vec4f(exposed / metering.exposure, textureLoad(radiance, id.xy, 0).a));
}
