#include "rest.wgsl"

@group(0) @binding(0) var mean: texture_2d<f32>;
@group(0) @binding(1) var spread: texture_2d<f32>;
@group(0) @binding(2) var denoisedMean: texture_2d<f32>;
@group(0) @binding(3) var image: texture_storage_2d<rgba32float, write>;

const RADIUS = 2;
const SIDE = 16 + 2 * RADIUS;
// Not all of the mean's variance sets the two images apart: the denoiser keeps some of the same noise, and stratified
// frames cancel some of each other's.
const VARIANCE_SHARE = 0.5;
// A window of pure noise often shows several times that share, and must not pass for bias: it would put grain on a
// clean wall. The margin narrows as the mean grows, and its noise becomes less skewed and harder to see.
const NOISE_MARGIN = vec2f(5.5, 3.0);
const HALF_MARGIN_FRAMES = 64.0;
// A variance from few frames is itself noise. With this many degrees of freedom it is half believed.
const HALF_TRUST_FRAMES = 4.0;

// Squared errors are as a display would show them, summed over the channels.
struct Evidence {
  squaredDifference: f32,
  variance: f32,
  // Frames with samples, less one. At 0 the others are 0 too.
  freedom: f32,
}

var<workgroup> tileEvidence: array<Evidence, SIDE * SIDE>;

// The derivative of sqrt(x / (1 + x) + 0.002), which stands for a tone map and the sRGB curve.
fn displaySlope(exposed: vec3f) -> vec3f {
  let falloff = 1.0 / (1.0 + exposed);
  return 0.5 * inverseSqrt(exposed * falloff + 0.002) * falloff * falloff;
}

fn evidenceAt(pixel: vec2i) -> Evidence {
  let deviations = textureLoad(spread, clampToFrame(pixel), 0);
  let count = deviations.a;
  let freedom = min(rest.frames, count) - 1.0;
  if (!isInFrame(pixel) || freedom < 1.0) {
    return Evidence();
  }
  let plain = textureLoad(mean, pixel, 0);
  let denoised = textureLoad(denoisedMean, pixel, 0);
  // At the brighter of the two, so that a firefly counts for no more than it shows.
  let slope = displaySlope(expose(max(plain.rgb, denoised.rgb)));
  let difference = vec4f(slope * expose(plain.rgb - denoised.rgb), plain.a - denoised.a);
  let root = slope * expose(deviations.rgb);
  // No values between 0 and 1 vary more than this.
  let alphaVariance = saturate(plain.a * (1.0 - plain.a));
  let variance = VARIANCE_SHARE * (dot(root, root) / freedom + alphaVariance) / count;
  return Evidence(dot(difference, difference), variance, freedom);
}

// What the mean's variance does not explain of the difference is the denoiser's bias. Each image is weighted by the
// other's squared error.
fn weightOfMean(centre: i32) -> f32 {
  var sum = vec3f(0.0);
  for (var y = -RADIUS; y <= RADIUS; y++) {
    for (var x = -RADIUS; x <= RADIUS; x++) {
      let tap = tileEvidence[centre + y * SIDE + x];
      sum += vec3f(tap.squaredDifference, tap.variance, min(tap.freedom, 1.0));
    }
  }
  let own = tileEvidence[centre];
  let around = sum.xy / max(sum.z, 1.0);
  let margin = mix(NOISE_MARGIN.x, NOISE_MARGIN.y, rest.frames / (rest.frames + HALF_MARGIN_FRAMES));
  let squaredBias = max(around.x - margin * around.y, 0.0);
  // A pixel's own variance shows its fireflies; its neighbours' shows those that it has yet to meet.
  let variance = 0.5 * (own.variance + around.y);
  let trust = own.freedom / (own.freedom + HALF_TRUST_FRAMES);
  return trust * saturate(1.0 - variance / max(squaredBias + variance, 1e-30));
}

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let corner = vec2i(id.xy - local.xy) - RADIUS;
  for (var i = i32(thread); i < SIDE * SIDE; i += 256) {
    tileEvidence[i] = evidenceAt(corner + vec2i(i % SIDE, i / SIDE));
  }
  workgroupBarrier();
  let pixel = vec2i(id.xy);
  if (isInFrame(pixel)) {
    let weight = weightOfMean((i32(local.y) + RADIUS) * SIDE + i32(local.x) + RADIUS);
    let denoised = textureLoad(denoisedMean, pixel, 0);
    textureStore(image, pixel, denoised + weight * (textureLoad(mean, pixel, 0) - denoised));
  }
}
