#include "../common/workgroup-sum.wgsl"
#include "../frame/metering.wgsl"

@group(0) @binding(0) var<storage, read> tileLight: array<vec2f>;
@group(0) @binding(1) var<storage, read> previousMetering: Metering;
@group(0) @binding(2) var<storage, read_write> metering: Metering;

// The well-lit tiles lie between these ranks: above the shadows, however deep, and below lamps and glints.
const WELL_LIT = vec2f(0.6, 0.85);
// What a white surface there is exposed to: about where PBR Neutral starts to compress.
const WHITE = 0.8;
const ADAPTATION_PER_FRAME = 0.1;
const BINS_A_THREAD = 8u;
const BINS = BINS_A_THREAD * SUM_THREADS;
const BINS_A_STOP = 16.0;

// Weights are integers, so that their sums do not depend on the order of the threads.
var<workgroup> histogram: array<atomic<u32>, BINS>;
var<workgroup> threadTotals: array<u32, SUM_THREADS>;

fn fillHistogram(thread: u32) {
  let unitsAPixel = exp2(31.0) / (256.0 * f32(tileCount()));
  for (var i = thread; i < tileCount(); i += SUM_THREADS) {
    let tile = tileLight[i];
    if (tile.x > 1e-18) {
      let bin = clamp(round(BINS_A_STOP * log2(tile.x)) + f32(BINS / 2u), 0.0, f32(BINS - 1u));
      atomicAdd(&histogram[u32(bin)], u32(tile.y * unitsAPixel));
    }
  }
}

// The (weighted stops, weight) of the well-lit part of this thread's bins.
fn wellLitPart(thread: u32) -> vec2f {
  var below = 0u;
  var total = 0u;
  for (var i = 0u; i < SUM_THREADS; i++) {
    below += select(0u, threadTotals[i], i < thread);
    total += threadTotals[i];
  }
  let band = WELL_LIT * f32(total);
  var part = vec2f(0.0);
  for (var bin = thread * BINS_A_THREAD; bin < (thread + 1u) * BINS_A_THREAD; bin++) {
    let through = below + atomicLoad(&histogram[bin]);
    let weight = max(min(f32(through), band.y) - max(f32(below), band.x), 0.0);
    part += weight * vec2f((f32(bin) - f32(BINS / 2u)) / BINS_A_STOP, 1.0);
    below = through;
  }
  return part;
}

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  fillHistogram(thread);
  workgroupBarrier();
  for (var i = 0u; i < BINS_A_THREAD; i++) {
    threadTotals[thread] += atomicLoad(&histogram[thread * BINS_A_THREAD + i]);
  }
  workgroupBarrier();
  let wellLit = sumWorkgroup(thread, wellLitPart(thread));
  if (thread != 0u) {
    return;
  }
  let isLit = wellLit.y > 0.0;
  var stops = select(0.0, log2(WHITE) - meanOf(wellLit), isLit);
  if (frame.hasHistory != 0u) {
    stops = mix(log2(previousMetering.exposure), stops, select(0.0, ADAPTATION_PER_FRAME, isLit));
  }
  metering.exposure = exp2(stops);
}
