#include "head.wgsl"

const MERGE_CHANNEL = 25u;
// Within this bound a softmax neither overflows nor underflows in f32, so it needs no pass to find the maximum.
const KERNEL_LOGIT_BOUND = 30.0;

@group(0) @binding(52) var noisy: texture_2d<f32>;

fn isInScale(pixel: vec2i) -> bool {
  return all(vec2u(pixel) < scaleSize());
}

fn sigmoid(logit: f32) -> f32 {
  return 1.0 / (1.0 + exp(-clamp(logit, -KERNEL_LOGIT_BOUND, KERNEL_LOGIT_BOUND)));
}

// A softmax over the taps that are known. The 25 logits start at `firstChannel`, and span seven planes.
fn applyKernel(image: texture_2d<f32>, pixel: vec2i, firstChannel: u32) -> vec4f {
  if (!isInScale(pixel)) {
    return UNKNOWN;
  }
  var sum = vec4f(0.0);
  var total = 0.0;
  for (var plane = 0u; plane < 7u; plane++) {
    let logits = loadHead(firstChannel / 4u + plane, pixel);
    let weights = exp(clamp(logits, vec4f(-KERNEL_LOGIT_BOUND), vec4f(KERNEL_LOGIT_BOUND)));
    for (var lane = 0u; lane < 4u; lane++) {
      let tap = 4u * plane + lane - firstChannel % 4u;
      if (tap < 25u) {
        let texel = pixel + vec2i(i32(tap % 5u) - 2, i32(tap / 5u) - 2);
        let color = textureLoad(image, clamp(texel, vec2i(0), vec2i(scaleSize()) - 1), 0);
        let weight = select(0.0, weights[lane], isInScale(texel) && isKnown(color));
        sum += weight * color;
        total += weight;
      }
    }
  }
  return select(UNKNOWN, sum / max(total, 1e-20), total > 0.0);
}
