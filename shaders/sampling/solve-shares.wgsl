#include "budget.wgsl"

// Run as one workgroup. Finds the largest scale at which the shares min(scale * exp(logit), cap) fit in the total: so
// what the cap takes from some pixels goes to the rest, in proportion.
@group(0) @binding(1) var<storage, read> histogram: array<u32, BINS>;
@group(0) @binding(2) var<storage, read_write> shares: Shares;

var<workgroup> binPixels: array<u32, BINS>;
var<workgroup> binWeights: array<f32, BINS>;
var<workgroup> bestSteps: array<atomic<u32>, 3>;

// Steps are 24 bits of a float's pattern, and so cover scales from 2^-31 to 2^33 in rising order.
fn shareAt(step: u32, bin: u32) -> u32 {
  return u32(min(bitcast<f32>(0x30000000u + (step << 5u)) * binWeights[bin], f32(budget.maxShare)));
}

// The total less the shares. It is exact when small; the float sum tells when the integer one has wrapped.
fn remainderAt(step: u32) -> i32 {
  var exact = budget.totalShares;
  var rough = 0.0;
  for (var bin = 0u; bin < BINS; bin++) {
    let share = shareAt(step, bin);
    exact -= binPixels[bin] * share;
    rough += f32(binPixels[bin]) * f32(share);
  }
  let difference = budget.roughTotalShares - rough;
  return select(i32(sign(difference)), bitcast<i32>(exact), abs(difference) < 0x1p30f);
}

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) thread: u32) {
  for (var bin = thread; bin < BINS; bin += 256u) {
    binPixels[bin] = histogram[bin];
    binWeights[bin] = exp(2.0 * LOGIT_BOUND * (f32(bin) / f32(BINS - 1u) - 1.0));
  }
  workgroupBarrier();
  var step = 0u;
  for (var digit = 0u; digit < 3u; digit++) {
    let candidate = step + (thread << (16u - 8u * digit));
    if (remainderAt(candidate) >= 0) {
      atomicMax(&bestSteps[digit], candidate);
    }
    workgroupBarrier();
    step = atomicLoad(&bestSteps[digit]);
  }
  for (var bin = thread; bin < BINS; bin += 256u) {
    let share = shareAt(step, bin);
    shares.ofBin[bin] = vec2u(share, shareAt(step + 1u, bin) - share);
  }
  if (thread == 0u) {
    shares.remainder = u32(remainderAt(step));
  }
}
