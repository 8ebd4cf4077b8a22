#include "../common/workgroup-sum.wgsl"
#include "../frame/metering.wgsl"
#include "surface-tile.wgsl"

@group(0) @binding(0) var<storage, read> surfaceTiles: array<SurfaceTile>;
@group(0) @binding(1) var<storage, read> previousMetering: Metering;
@group(0) @binding(2) var<storage, read_write> metering: Metering;

// The well-lit tiles lie between these ranks: above the shadows, however deep, and below lamps and glints.
const WELL_LIT = vec2f(0.6, 0.85);
// What a white surface there is exposed to: about where PBR Neutral starts to compress.
const WHITE = 0.8;
// Dark materials, or light that reaches only a small part, can leave the picture dim all the same. It is then lifted
// until its mid-tones reach the first of these, or its bright surfaces the second.
const MID_TONES = vec2f(0.25, 0.75);
const LIFTED_MID_TONE = 0.22;
const LIFTED_SURFACE = 0.7;
const MOST_LIFT_STOPS = 2.5;
const ADAPTATION_PER_FRAME = 0.1;
const BINS_A_THREAD = 4u;
const BINS = BINS_A_THREAD * SUM_THREADS;
const BINS_A_STOP = 12.0;

const SURFACE_LIGHT = 0u;
const SURFACE_BRIGHTNESS = 1u;
const PICTURE_BRIGHTNESS = 2u;

// Weights are integers, so that their sums do not depend on the order of the threads.
// With the sums, these all but fill the 16 KiB that a workgroup has by default.
var<workgroup> histograms: array<array<atomic<u32>, BINS>, 3>;
var<workgroup> threadTotals: array<u32, SUM_THREADS>;

fn count(histogram: u32, value: f32, pixels: f32) {
  let bin = clamp(round(BINS_A_STOP * log2(value)) + f32(BINS / 2u), 0.0, f32(BINS - 1u));
  atomicAdd(&histograms[histogram][u32(bin)], u32(pixels * exp2(31.0) / (TILE_PIXELS * f32(tileCount()))));
}

fn fillHistograms(thread: u32) {
  for (var i = thread; i < tileCount(); i += SUM_THREADS) {
    let tile = surfaceTiles[i];
    if (tile.light > 1e-18) {
      count(SURFACE_LIGHT, tile.light, tile.area);
      count(SURFACE_BRIGHTNESS, tile.brightness, tile.area);
      count(PICTURE_BRIGHTNESS, tile.brightness, min(tile.area / BACKGROUND_WEIGHT, TILE_PIXELS));
    }
  }
}

// The (weighted stops, weight) of a histogram between two ranks. All threads must make the call.
fn sumBetween(thread: u32, histogram: u32, ranks: vec2f) -> vec2f {
  var own = 0u;
  for (var i = 0u; i < BINS_A_THREAD; i++) {
    own += atomicLoad(&histograms[histogram][thread * BINS_A_THREAD + i]);
  }
  threadTotals[thread] = own;
  workgroupBarrier();
  var below = 0u;
  var total = 0u;
  for (var i = 0u; i < SUM_THREADS; i++) {
    below += select(0u, threadTotals[i], i < thread);
    total += threadTotals[i];
  }
  let band = ranks * f32(total);
  var part = vec2f(0.0);
  for (var bin = thread * BINS_A_THREAD; bin < (thread + 1u) * BINS_A_THREAD; bin++) {
    let through = below + atomicLoad(&histograms[histogram][bin]);
    let weight = max(min(f32(through), band.y) - max(f32(below), band.x), 0.0);
    part += weight * vec2f((f32(bin) - f32(BINS / 2u)) / BINS_A_STOP, 1.0);
    below = through;
  }
  return sumWorkgroup(thread, part);
}

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  fillHistograms(thread);
  workgroupBarrier();
  let wellLit = sumBetween(thread, SURFACE_LIGHT, WELL_LIT);
  let forSurfaces = log2(LIFTED_SURFACE) - meanOf(sumBetween(thread, SURFACE_BRIGHTNESS, WELL_LIT));
  let forMidTones = log2(LIFTED_MID_TONE) - meanOf(sumBetween(thread, PICTURE_BRIGHTNESS, MID_TONES));
  if (thread != 0u) {
    return;
  }
  let isLit = wellLit.y > 0.0;
  let forLight = log2(WHITE) - meanOf(wellLit);
  var stops = select(0.0, clamp(min(forMidTones, forSurfaces), forLight, forLight + MOST_LIFT_STOPS), isLit);
  if (frame.hasHistory != 0u) {
    stops = mix(log2(previousMetering.exposure), stops, select(0.0, ADAPTATION_PER_FRAME, isLit));
  }
  metering.exposure = exp2(stops);
}
