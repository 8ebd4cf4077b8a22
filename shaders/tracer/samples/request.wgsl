#include "../../frame/frame.wgsl"

// All samples of a frame form one list: 16x16 tiles in row order, pixels in Morton order, a pixel's samples together.
// It is traced in batches. It may be longer than 2^32, so a place in it is a pair: samples, and blocks of samples.
const BLOCK_BITS = 11u;

struct Request {
  blocksPerBatch: u32,
  lastBatch: u32,
  lastBatchSize: u32,
  maxCount: u32,
  bounces: u32,
  stream: u32,
  isWhiteNoise: u32,
  // The workgroups that trace a batch, and how many paths each holds at a time.
  pools: u32,
  poolColumns: u32,
}

struct Batch {
  index: u32,
  size: u32,
  nextIndex: u32,
  // Over all frames.
  tracedLow: u32,
  tracedHigh: u32,
}

@group(0) @binding(1) var<uniform> request: Request;

// A place in the list, counted from a batch's start. It saturates far outside the batch.
fn placeInBatch(place: vec2u, batchIndex: u32) -> i32 {
  let blocks = i32(place.y + (place.x >> BLOCK_BITS)) - i32(batchIndex * request.blocksPerBatch);
  return clamp(blocks, -0x40000, 0x40000) * (1i << BLOCK_BITS) + i32(extractBits(place.x, 0u, BLOCK_BITS));
}
