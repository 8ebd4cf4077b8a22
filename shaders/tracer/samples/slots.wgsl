#include "request.wgsl"

@group(0) @binding(4) var<uniform> batch: Batch;
// A slot for each sample of the batch. It first says which sample to trace, and then holds the bits of the result:
// radiance, and how much of a transparent background shows. The pools of paths/pool.wgsl come after the slots.
@group(0) @binding(5) var<storage, read_write> slots: array<vec4u>;

struct SampleTask {
  pixel: vec2u,
  sample: u32,
  count: u32,
}

fn storeTask(slot: u32, task: SampleTask) {
  slots[slot] = vec4u(task.pixel, task.sample, task.count);
}

fn loadTask(slot: u32) -> SampleTask {
  let words = slots[slot];
  return SampleTask(words.xy, words.z, words.w);
}
