#include "neural.wgsl"

// One scale of the filter. Channels 0 to 24 of its head are the logits of a 5x5 kernel, in row order.
struct Scale {
  head: TensorLayout,
  @align(16) coarserHead: TensorLayout,
  size: vec2u,
}

// The full-size head's own 1x1 convolution: 14 planes out, and up to 16 in.
struct HeadConvolution {
  biases: array<vec4f, 14>,
  // By output plane, then input plane. A column belongs to one input channel.
  weights: array<mat4x4f, 224>,
}

// Above 0, `head` holds this many planes of features, and the convolution is applied as they are read.
override FEATURE_PLANES = 0u;

@group(0) @binding(50) var<uniform> scale: Scale;
@group(0) @binding(51) var<storage, read> head: array<vec4<Real>>;
@group(0) @binding(53) var<uniform> headConvolution: HeadConvolution;

fn loadHead(plane: u32, pixel: vec2i) -> vec4f {
  if (FEATURE_PLANES == 0u) {
    return vec4f(head[tensorIndex(scale.head, plane, vec2u(pixel))]);
  }
  var logits = headConvolution.biases[plane];
  for (var i = 0u; i < FEATURE_PLANES; i++) {
    let features = vec4f(head[tensorIndex(scale.head, i, vec2u(pixel))]);
    let weights = headConvolution.weights[plane * FEATURE_PLANES + i];
    logits = logits + weights[0] * features.x + weights[1] * features.y + weights[2] * features.z;
    logits += weights[3] * features.w;
  }
  return logits;
}
