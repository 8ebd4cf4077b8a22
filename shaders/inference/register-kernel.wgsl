// The fixed part of a register kernel. src/inference/wgsl/register-kernel.ts adds the constants and the entry point.
#include "layer.wgsl"

// Blocks of BLOCK_LENGTH: one for each group of computed planes and each input plane.
@group(0) @binding(4) var<storage> weights: array<Channels>;

// Nested, so that a block costs one bounds check and its weights are at constant offsets.
var<workgroup> staged: array<array<Channels, BLOCK_LENGTH>, STAGED_PLANES>;

fn stageWeights(firstBlock: u32, blockCount: u32, thread: u32) {
  workgroupBarrier();
  for (var i = thread; i < blockCount * BLOCK_LENGTH; i += THREADS.x * THREADS.y) {
    staged[i / BLOCK_LENGTH][i % BLOCK_LENGTH] = weights[firstBlock * BLOCK_LENGTH + i];
  }
  workgroupBarrier();
}
