#include "rest.wgsl"

@group(0) @binding(0) var mean: texture_2d<f32>;
@group(0) @binding(1) var spread: texture_2d<f32>;
@group(0) @binding(2) var denoisedMean: texture_2d<f32>;
@group(0) @binding(3) var image: texture_storage_2d<rgba32float, write>;

const GROUP = vec2i(16, 8);
const RADIUS = 4;
const TILE = GROUP + 2 * RADIUS;
// A neighbour whose denoised value differs by this much counts a quarter: across an edge, the errors differ too.
const SIMILARITY = 0.04;
// A firefly would otherwise be spread over its whole window.
const LARGEST_RESIDUAL = 0.5;
// Times the variance. A window of pure noise must not pass for bias, which would put grain on a clean wall. The margin
// narrows as the mean grows, and its noise becomes less skewed.
const WINDOW_MARGIN = vec2f(2.0, 0.85);
const HALF_MARGIN_FRAMES = 64.0;
const PIXEL_MARGIN = 12.0;
// The denoiser keeps some of the mean's noise, and stratified frames cancel some of each other's.
const VARIANCE_SHARE = 0.5;
// A variance from few frames is itself noise. With this many degrees of freedom each step is half believed.
const HALF_TRUST_IN_SHIFT = 16.0;
const HALF_TRUST_IN_MEAN = 4.0;
const BLACK = 0.002;
const TINY = 1e-30;

// All on the scale of `perceived`. A negative variance marks a pixel that has too few samples to tell anything.
struct Evidence {
  // The samples' mean less the denoiser's.
  residual: vec4f,
  denoised: vec3f,
  variance: f32,
}

// Weighted means over the similar pixels of a window.
struct Window {
  residual: vec4f,
  squaredResidual: f32,
  variance: f32,
  // Of `residual`, which is far less than a pixel's.
  meanVariance: f32,
}

var<workgroup> tileEvidence: array<Evidence, TILE.x * TILE.y>;

// A square root in the dark and a logarithm in the light, so that a step on it is never many times the value itself.
fn perceived(radiance: vec3f) -> vec3f {
  return asinh(sqrt(max(expose(radiance), vec3f(0.0)) + BLACK));
}

fn perceivedSlope(radiance: vec3f) -> vec3f {
  let exposed = max(expose(radiance), vec3f(0.0));
  return 0.5 * inverseSqrt((exposed + BLACK) * (exposed + BLACK + 1.0));
}

// Frames with samples, less one.
fn freedomAt(pixel: vec2i) -> f32 {
  return min(rest.frames, textureLoad(spread, pixel, 0).a) - 1.0;
}

// How far the samples' mean is from `estimate`, and the mean's variance, for a pixel with some freedom.
fn compare(pixel: vec2i, estimate: vec4f, slope: vec3f) -> Evidence {
  let plain = textureLoad(mean, pixel, 0);
  let deviations = textureLoad(spread, pixel, 0);
  let root = slope * expose(deviations.rgb);
  // No values between 0 and 1 vary more than this.
  let alphaVariance = saturate(plain.a * (1.0 - plain.a));
  let residual = vec4f(slope * expose(plain.rgb - estimate.rgb), plain.a - estimate.a);
  let variance = (dot(root, root) / freedomAt(pixel) + alphaVariance) / deviations.a;
  return Evidence(residual, perceived(estimate.rgb), variance);
}

fn evidenceAt(pixel: vec2i) -> Evidence {
  if (!isInFrame(pixel)) {
    return Evidence(vec4f(0.0), vec3f(0.0), -1.0);
  }
  let denoised = textureLoad(denoisedMean, pixel, 0);
  if (freedomAt(pixel) < 1.0) {
    return Evidence(vec4f(0.0), perceived(denoised.rgb), -1.0);
  }
  let full = compare(pixel, denoised, perceivedSlope(denoised.rgb));
  let kept = LARGEST_RESIDUAL / max(length(full.residual), LARGEST_RESIDUAL);
  return Evidence(kept * full.residual, full.denoised, kept * (kept * full.variance));
}

fn windowAround(centre: i32) -> Window {
  let own = tileEvidence[centre].denoised;
  var sum = Window();
  var total = 0.0;
  for (var y = -RADIUS; y <= RADIUS; y++) {
    for (var x = -RADIUS; x <= RADIUS; x++) {
      let tap = tileEvidence[centre + y * TILE.x + x];
      let step = (tap.denoised - own) / SIMILARITY;
      let likeness = 1.0 / (1.0 + dot(step, step));
      let nearness = 1.0 - f32(x * x + y * y) / (2.0 * (RADIUS + 0.5) * (RADIUS + 0.5));
      let weight = select(0.0, nearness * likeness * likeness, tap.variance >= 0.0);
      sum.residual += weight * tap.residual;
      sum.squaredResidual += weight * dot(tap.residual, tap.residual);
      sum.variance += weight * tap.variance;
      sum.meanVariance += weight * weight * tap.variance;
      total += weight;
    }
  }
  // The centre has samples, and so a weight of 1.
  let meanVariance = sum.meanVariance / (total * total);
  return Window(sum.residual / total, sum.squaredResidual / total, sum.variance / total, meanVariance);
}

// Each step weighs two estimates by each other's squared error.
fn converged(pixel: vec2i, centre: i32, denoised: vec4f) -> vec4f {
  let freedom = freedomAt(pixel);
  let window = windowAround(centre);

  // The error that the window shares shows long before any one pixel's does.
  let squaredShift = dot(window.residual, window.residual);
  let trustInShift = freedom / (freedom + HALF_TRUST_IN_SHIFT);
  let gain = trustInShift * squaredShift / max(squaredShift + window.meanVariance, TINY);
  let shift = gain * window.residual / vec4f(perceivedSlope(denoised.rgb) * metering.exposure, 1.0);
  let shifted = vec4f(max(denoised.rgb + shift.rgb, vec3f(0.0)), saturate(denoised.a + shift.a));

  // What neither the shift nor the noise explains is bias. The pixel's own test makes sure that every pixel converges.
  let plain = textureLoad(mean, pixel, 0);
  let own = compare(pixel, shifted, perceivedSlope(max(plain.rgb, shifted.rgb)));
  let margin = mix(WINDOW_MARGIN.x, WINDOW_MARGIN.y, rest.frames / (rest.frames + HALF_MARGIN_FRAMES));
  let windowBias = window.squaredResidual - gain * (2.0 - gain) * squaredShift - margin * window.variance;
  let ownBias = dot(own.residual, own.residual) - PIXEL_MARGIN * max(own.variance, window.variance);
  let squaredBias = max(max(windowBias, ownBias), 0.0);
  // A pixel's own variance shows its fireflies; its neighbours' shows those that it has yet to meet.
  let variance = VARIANCE_SHARE * 0.5 * (tileEvidence[centre].variance + window.variance);
  let weight = freedom / (freedom + HALF_TRUST_IN_MEAN) * squaredBias / max(squaredBias + variance, TINY);
  return shifted + weight * (plain - shifted);
}

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let corner = vec2i(id.xy - local.xy) - RADIUS;
  for (var i = i32(thread); i < TILE.x * TILE.y; i += GROUP.x * GROUP.y) {
    tileEvidence[i] = evidenceAt(corner + vec2i(i % TILE.x, i / TILE.x));
  }
  workgroupBarrier();
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let centre = (i32(local.y) + RADIUS) * TILE.x + i32(local.x) + RADIUS;
  var color = textureLoad(denoisedMean, pixel, 0);
  if (freedomAt(pixel) >= 1.0) {
    color = converged(pixel, centre, color);
  }
  textureStore(image, pixel, color);
}
