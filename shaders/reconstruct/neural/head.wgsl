#include "neural.wgsl"

// The full-size head's own 1x1 convolution: 14 planes out, and up to 16 in.
struct HeadConvolution {
  biases: array<vec4f, 14>,
  // By output plane, then input plane. A column belongs to one input channel.
  weights: array<mat4x4f, 224>,
}

// Above 0, `head` holds this many planes of features, and the convolution is applied as they are read.
override FEATURE_PLANES = 0u;

// One scale of the filter. Channels 0 to 24 of its head are the logits of a 5x5 kernel, in row order.
@group(0) @binding(50) var<uniform> headLayout: TensorLayout;
@group(0) @binding(51) var<storage, read> head: array<vec4<Real>>;
@group(0) @binding(53) var<uniform> headConvolution: HeadConvolution;

// A dispatch covers one band of the head.
fn headPixel(id: vec3u) -> vec2i {
  return vec2i(id.xy + vec2u(0u, headLayout.firstRow));
}

fn scaleSize() -> vec2u {
  return ((frame.size - 1u) >> vec2u(headLayout.level)) + 1u;
}

fn loadHead(plane: u32, pixel: vec2i) -> vec4f {
  if (FEATURE_PLANES == 0u) {
    return vec4f(head[tensorIndex(headLayout, frame.size, plane, vec2u(pixel))]);
  }
  var logits = headConvolution.biases[plane];
  for (var i = 0u; i < FEATURE_PLANES; i++) {
    let features = vec4f(head[tensorIndex(headLayout, frame.size, i, vec2u(pixel))]);
    let weights = headConvolution.weights[plane * FEATURE_PLANES + i];
    logits = logits + weights[0] * features.x + weights[1] * features.y + weights[2] * features.z;
    logits += weights[3] * features.w;
  }
  return logits;
}
