#include "counts.wgsl"
#include "slots.wgsl"

@group(0) @binding(3) var<storage, read> tileSums: array<vec2u>;

// A pixel's samples as slots of the batch. They may begin before it and end after it.
struct PixelSpan {
  pixel: vec2u,
  start: i32,
  end: i32,
}

fn tileStart(tile: vec2u) -> i32 {
  return placeInBatch(tileSums[tileIndex(tile)], batch.index);
}

// The last batch also takes the tiles that a total smaller than the counts' sum leaves out.
fn isTileInBatch(tile: vec2u) -> bool {
  let hasBegun = tileStart(tile) <= i32(batch.size) || batch.index == request.lastBatch;
  return hasBegun && tileStart(tile + vec2u(1u, 0u)) >= 0;
}

fn pixelSpan(tile: vec2u, thread: u32) -> PixelSpan {
  let pixel = tile * 16u + mortonPixel(thread);
  let count = requestedCount(pixel);
  let start = tileStart(tile) + i32(scanWorkgroup(thread, vec2u(count, 0u)).before.x);
  return PixelSpan(pixel, start, start + i32(count));
}
