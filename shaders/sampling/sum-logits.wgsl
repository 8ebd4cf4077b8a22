#include "../common/workgroup-sum.wgsl"
#include "logits.wgsl"

@group(0) @binding(2) var<storage, read_write> tileSums: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> histogram: array<u32, BINS>;

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) tile: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let sum = sumWorkgroup(thread, select(vec2f(0.0), vec2f(loadLogit(id.xy), 1.0), isInFrame(vec2i(id.xy))));
  if (thread == 0u) {
    tileSums[tileIndex(tile.xy)] = sum;
  }
  // Emptied here for the count that follows, since a command to clear it would split the pass.
  for (var bin = thread; bin < BINS && all(tile.xy == vec2u()); bin += SUM_THREADS) {
    histogram[bin] = 0u;
  }
}
