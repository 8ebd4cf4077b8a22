#include "workgroup-sum.wgsl"

// Run as one workgroup. Turns each tile's (weighted sum, weight) into the mean over the frame.
@group(0) @binding(0) var<storage, read> tileSums: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> mean: f32;

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  var sum = vec2f(0.0);
  for (var i = thread; i < tileCount(); i += SUM_THREADS) {
    sum += tileSums[i];
  }
  let total = sumWorkgroup(thread, sum);
  if (thread == 0u) {
    mean = meanOf(total);
  }
}
