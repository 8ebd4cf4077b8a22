#include "pixel-span.wgsl"

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (!isTileInBatch(tile.xy)) {
    return;
  }
  let span = pixelSpan(tile.xy, thread);
  for (var slot = max(span.start, 0); slot < min(span.end, i32(batch.size)); slot++) {
    storeTask(u32(slot), SampleTask(span.pixel, u32(slot - span.start), u32(span.end - span.start)));
  }
}
