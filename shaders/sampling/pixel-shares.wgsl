#include "../common/workgroup-scan.wgsl"
#include "logits.wgsl"

@group(0) @binding(2) var<storage, read> mean: f32;
@group(0) @binding(3) var<storage, read> shares: Shares;
@group(0) @binding(4) var<storage, read_write> tileSums: array<vec2u>;

// (share, slack)
fn pixelShare(pixel: vec2u) -> vec2u {
  return select(vec2u(0u), shares.ofBin[logitBin(pixel, mean)], isInFrame(vec2i(pixel)));
}
