#include "../frame/frame.wgsl"

// For workgroups of SUM_THREADS invocations, all of which must make the call. The order of additions is fixed.
const SUM_THREADS = 256u;

var<workgroup> sumValues: array<vec2f, SUM_THREADS>;
var<workgroup> sumRows: array<vec2f, 16>;

fn sumWorkgroup(thread: u32, value: vec2f) -> vec2f {
  sumValues[thread] = value;
  workgroupBarrier();
  if (thread < 16u) {
    var row = vec2f(0.0);
    for (var i = thread; i < SUM_THREADS; i += 16u) {
      row += sumValues[i];
    }
    sumRows[thread] = row;
  }
  workgroupBarrier();
  var total = vec2f(0.0);
  for (var row = 0u; row < 16u; row++) {
    total += sumRows[row];
  }
  return total;
}

// The mean that a (weighted sum, weight) pair stands for.
fn meanOf(sum: vec2f) -> f32 {
  return sum.x / max(sum.y, 1e-20);
}
