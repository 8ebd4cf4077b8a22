#include "../common/finite.wgsl"
#include "../frame/frame.wgsl"
#include "../inference/tensor.wgsl"
#include "budget.wgsl"

@group(0) @binding(1) var<storage, read> logits: array<vec4<Real>>;
@group(0) @binding(10) var<uniform> logitsLayout: TensorLayout;

fn loadLogit(pixel: vec2u) -> f32 {
  let logit = f32(logits[tensorIndex(logitsLayout, frame.size, 0u, pixel)].x);
  return select(0.0, clamp(logit, -1e4, 1e4), isFinite(logit));
}

fn logitBin(pixel: vec2u, meanLogit: f32) -> u32 {
  let bounded = tanh(clamp((loadLogit(pixel) - meanLogit) / LOGIT_BOUND, -10.0, 10.0));
  return u32(round(saturate(0.5 + 0.5 * bounded) * f32(BINS - 1u)));
}
