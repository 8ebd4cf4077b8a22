// What all convolution kernels share. The rest is generated for each form of layer in src/inference/wgsl.
#include "tensor.wgsl"

alias Channels = vec4<Real>;

struct Run {
  size: vec2u,
}

// Counts are not constants, so that layers of one form share a pipeline and no compiler unrolls the loop over planes.
struct Layer {
  // The input plane at which each part of the concatenation ends.
  partEnds: vec3u,
  inputPlanes: u32,
  computedPlanes: u32,
  level: u32,
  // 0 for a ReLU.
  lowest: f32,
  highest: f32,
  // Only for a layer that runs in bands: the first row to compute and the end, then each image's `stored` rows.
  rows: vec2u,
  addendRows: vec2u,
  outputRows: vec2u,
  pooledRows: vec2u,
  sourceRows: array<vec4u, 3>,
}

@group(0) @binding(0) var<uniform> run: Run;
@group(0) @binding(1) var<uniform> layer: Layer;
@group(0) @binding(2) var<storage> biases: array<Channels>;
@group(0) @binding(3) var<storage, read_write> output: array<Channels>;

// The coordinate may have wrapped below zero.
fn clampedTo(length: u32, coordinate: u32) -> u32 {
  return u32(clamp(i32(coordinate), 0, i32(length) - 1));
}

// The upper bound keeps an overflow in f16 from becoming an infinity, and so a NaN in the next layer.
fn activated(sum: Channels) -> Channels {
  return min(max(sum, Channels(Real(layer.lowest))), Channels(Real(layer.highest)));
}
