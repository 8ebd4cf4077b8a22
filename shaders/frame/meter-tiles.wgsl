#include "../common/color.wgsl"
#include "../common/workgroup-sum.wgsl"
#include "samples.wgsl"

// Each tile's (luminance, coverage). Averaging comes before the logarithm, which would turn noise into darkness.
@group(0) @binding(0) var<storage, read_write> tileSums: array<vec2f>;

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) tile: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let color = loadSamples(vec2i(id.xy)).color;
  let light = luminance(color.rgb);
  // Hosts that have no use for alpha often write 0.
  let coverage = select(color.a, 1.0, color.a == 0.0 && light > 0.0);
  let sum = sumWorkgroup(thread, vec2f(light, coverage));
  if (thread == 0u) {
    tileSums[tileIndex(tile.xy)] = sum;
  }
}
