#include "texel.wgsl"

// Multiplies the albedo back in.
@group(0) @binding(0) var texels: texture_2d<u32>;
@group(0) @binding(1) var albedo: texture_2d<f32>;
@group(0) @binding(2) var output: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (isInFrame(vec2i(id.xy))) {
    let illumination = toStorableRange(unpackTexel(textureLoad(texels, id.xy, 0)).illumination);
    textureStore(output, id.xy, withoutExposure(illumination * demodulator(textureLoad(albedo, id.xy, 0))));
  }
}
