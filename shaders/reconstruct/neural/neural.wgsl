#include "../../common/finite.wgsl"
#include "../../frame/frame.wgsl"
#include "../../inference/tensor.wgsl"

// All of this folder has a twin in training-bridge/, and a test holds the two together.

// Stands for a colour where nothing is known. No real colour has a negative alpha.
const UNKNOWN = vec4f(0.0, 0.0, 0.0, -1.0);

fn isKnown(color: vec4f) -> bool {
  return color.a >= 0.0;
}

fn grey(color: vec3f) -> f32 {
  return dot(color, vec3f(0.2989, 0.587, 0.114));
}

// What is remembered of a pixel beside its colour and the network's own state.
struct Past {
  depth: f32,
  // The samples behind its colour, each discounted by the blends since.
  samples: f32,
  greyAlbedo: f32,
}

fn packPast(past: Past) -> vec4u {
  return vec4u(bitcast<u32>(past.depth), pack2x16float(vec2f(past.samples, past.greyAlbedo)), 0u, 0u);
}

fn unpackPast(texel: vec4u) -> Past {
  let rest = unpack2x16float(texel.y);
  return Past(bitcast<f32>(texel.x), rest.x, rest.y);
}
