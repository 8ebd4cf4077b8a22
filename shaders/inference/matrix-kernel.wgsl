// The fixed part of a matrix kernel. src/inference/wgsl/matrix-kernel.ts adds the constants and the entry point.
#include "layer.wgsl"

// Matrices load from arrays of 16-byte elements, each a pair of planes, so that every row is aligned.
@group(0) @binding(4) var<storage> weights: array<vec4u>;

// The workgroup's input pixels and their border, PIXEL_STRIDE elements each. At the end it carries the sums out.
var<workgroup> tile: array<vec4u, WINDOW.x * WINDOW.y * PIXEL_STRIDE>;

fn writePair(index: u32, first: Channels, second: Channels) {
  tile[index] = vec4u(bitcast<vec2u>(first), bitcast<vec2u>(second));
}

fn readPlane(pixelIndex: u32, plane: u32) -> Channels {
  let pair = tile[pixelIndex + plane / 2];
  return bitcast<Channels>(select(pair.xy, pair.zw, plane % 2 == 1));
}
