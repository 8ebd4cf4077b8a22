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
  let sum = sumWorkgroup(thread, vec2f(luminance(color.rgb), color.a));
  if (thread == 0u) {
    tileSums[tileIndex(tile.xy)] = sum;
  }
}
