#include "../../common/workgroup-scan.wgsl"
#include "request.wgsl"

@group(0) @binding(2) var counts: texture_2d<u32>;

fn requestedCount(pixel: vec2u) -> u32 {
  return select(0u, min(textureLoad(counts, pixel, 0).x, request.maxCount), isInFrame(vec2i(pixel)));
}
