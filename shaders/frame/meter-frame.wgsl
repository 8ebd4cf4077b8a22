#include "../common/workgroup-sum.wgsl"
#include "metering.wgsl"

@group(0) @binding(0) var<storage, read> tileSums: array<vec2f>;
@group(0) @binding(1) var<storage, read> previousMetering: Metering;
@group(0) @binding(2) var<storage, read_write> metering: Metering;

const MIDDLE_GREY = 0.18;
const ADAPTATION_PER_FRAME = 0.1;
// However slowly the eye adapts, the filters need radiance near their working range.
const MAX_LAG_STOPS = 2.0;
// Tiles count as at most this far from a first estimate, so that neither deep shadow nor a lamp decides the exposure.
const DARKEST_STOPS = -3.0;
const BRIGHTEST_STOPS = 5.0;

// Black tiles are empty space, and have no weight.
fn tileWeight(sum: vec2f) -> f32 {
  return select(0.0, sum.y, sum.x > 1e-25);
}

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  var roots = vec2f(0.0);
  for (var i = thread; i < tileCount(); i += SUM_THREADS) {
    roots += tileWeight(tileSums[i]) * vec2f(sqrt(sqrt(meanOf(tileSums[i]))), 1.0);
  }
  let estimate = 4.0 * log2(max(meanOf(sumWorkgroup(thread, roots)), 1e-7));

  var logs = vec2f(0.0);
  for (var i = thread; i < tileCount(); i += SUM_THREADS) {
    let stops = log2(max(meanOf(tileSums[i]), 1e-30)) - estimate;
    logs += tileWeight(tileSums[i]) * vec2f(clamp(stops, DARKEST_STOPS, BRIGHTEST_STOPS), 1.0);
  }
  let total = sumWorkgroup(thread, logs);
  if (thread != 0u) {
    return;
  }
  let isLit = total.y > 0.0;
  var stops = select(0.0, log2(MIDDLE_GREY) - estimate - meanOf(total), isLit);
  if (frame.hasHistory != 0u) {
    let lag = log2(previousMetering.exposure) - stops;
    stops += select(lag, clamp(lag * (1.0 - ADAPTATION_PER_FRAME), -MAX_LAG_STOPS, MAX_LAG_STOPS), isLit);
  }
  metering.exposure = exp2(clamp(stops, -60.0, 60.0));
}
