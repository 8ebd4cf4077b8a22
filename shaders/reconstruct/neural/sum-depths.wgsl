#include "../../common/workgroup-sum.wgsl"
#include "guides.wgsl"

@group(0) @binding(0) var<storage, read_write> tileSums: array<vec2f>;

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) tile: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let depth = loadMotion(clampToFrame(vec2i(id.xy))).w;
  let isSurface = isInFrame(vec2i(id.xy)) && depth < BACKGROUND_DEPTH;
  let sum = sumWorkgroup(thread, select(vec2f(0.0), vec2f(logViewDepth(depth), 1.0), isSurface));
  if (thread == 0u) {
    tileSums[tileIndex(tile.xy)] = sum;
  }
}
