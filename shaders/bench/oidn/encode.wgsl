#include "../../common/finite.wgsl"
#include "transfer.wgsl"

@group(0) @binding(2) var albedo: texture_2d<f32>;
@group(0) @binding(3) var normal: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> colorInput: array<vec3f>;
@group(0) @binding(5) var<storage, read_write> albedoInput: array<vec3f>;
@group(0) @binding(6) var<storage, read_write> normalInput: array<vec3f>;

// The padding is never written, and so stays zero, as in the native library.
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) tiles: vec3u) {
  if (any(id.xy >= textureDimensions(radiance))) {
    return;
  }
  let index = id.y * 16u * tiles.x + id.x;
  let exposed = finiteOrZero(metering.exposure * textureLoad(radiance, id.xy, 0)).rgb;
  colorInput[index] = perceptualFromLinear(max(exposed, vec3f(0.0)));
  albedoInput[index] = textureLoad(albedo, id.xy, 0).rgb;
  normalInput[index] = 0.5 * textureLoad(normal, id.xy, 0).xyz + 0.5;
}
