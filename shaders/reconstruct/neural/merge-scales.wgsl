#include "apply-kernel.wgsl"

@group(0) @binding(60) var<storage, read> coarserHead: array<vec4<Real>>;
@group(0) @binding(61) var coarser: texture_2d<f32>;
@group(0) @binding(62) var<uniform> coarserLayout: TensorLayout;

var<workgroup> tileFiltered: array<vec4f, 256>;

// Filters this scale, then swaps a part `a` of its low frequencies for the coarser one's: fine + a (coarse - D(fine)).
// All threads of a 16x16 workgroup must make the call.
fn filterAndMerge(pixel: vec2i, thread: u32) -> vec4f {
  let fine = applyKernel(noisy, pixel, 0u);
  tileFiltered[thread] = fine;
  workgroupBarrier();
  let coarse = textureLoad(coarser, pixel / 2, 0);
  if (!isKnown(fine)) {
    return coarse;
  }
  var sum = vec4f(0.0);
  var known = 0.0;
  for (var i = 0u; i < 4u; i++) {
    let neighbour = tileFiltered[thread ^ ((i & 1u) | ((i >> 1u) << 4u))];
    let weight = f32(isKnown(neighbour));
    sum += weight * neighbour;
    known += weight;
  }
  let logits = coarserHead[tensorIndex(coarserLayout, frame.size, MERGE_CHANNEL / 4u, vec2u(pixel / 2))];
  let merged = fine + sigmoid(f32(logits[MERGE_CHANNEL % 4u])) * (coarse - sum / known);
  return clamp(merged, vec4f(0.0), vec4f(vec3f(LARGEST_F16), 1.0));
}
