#include "../common/hash.wgsl"
#include "pixel-shares.wgsl"

@group(0) @binding(5) var counts: texture_storage_2d<r32uint, write>;

fn sharesHandedOut(sums: vec2u) -> u32 {
  return sums.x + min(sums.y, shares.remainder);
}

// Each pixel's fraction carries over to the next along a Morton curve, so rounding errors cancel between neighbours.
@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
  let pixel = 16u * tile.xy + mortonPixel(thread);
  let own = pixelShare(pixel);
  let before = tileSums[tileIndex(tile.xy)] + scanWorkgroup(thread, own).before;
  let share = sharesHandedOut(before + own) - sharesHandedOut(before);
  let carry = extractBits(sharesHandedOut(before) + hashPair(frame.seed, frame.number), 0u, SHARE_BITS);
  if (isInFrame(vec2i(pixel))) {
    textureStore(counts, pixel, vec4u(budget.floorCount + ((carry + share) >> SHARE_BITS)));
  }
}
