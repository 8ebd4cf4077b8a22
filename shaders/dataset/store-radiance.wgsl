#include "../frame/samples.wgsl"

struct Storing {
  exposure: f32,
  firstTexel: u32,
}

@group(0) @binding(0) var<uniform> storing: Storing;
// Four f16 each.
@group(0) @binding(1) var<storage, read_write> texels: array<vec2u>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (isInFrame(vec2i(id.xy))) {
    let color = roundToF16(loadSamples(vec2i(id.xy)).color * vec4f(vec3f(storing.exposure), 1.0));
    texels[storing.firstTexel + id.y * frame.size.x + id.x] = vec2u(pack2x16float(color.rg), pack2x16float(color.ba));
  }
}
