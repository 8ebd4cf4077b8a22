#include "pixel-shares.wgsl"

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
  let scan = scanWorkgroup(thread, pixelShare(16u * tile.xy + mortonPixel(thread)));
  if (thread == 0u) {
    tileSums[tileIndex(tile.xy)] = scan.total;
  }
}
