#include "../frame/frame.wgsl"
#include "workgroup-scan.wgsl"

// Run as one workgroup. Replaces the sums of the frame's 16x16 tiles, in row order, by the sums of all tiles before
// each, and puts the grand total after the last tile.
@group(0) @binding(0) var<storage, read_write> tileSums: array<vec2u>;

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  let count = tileCount();
  let share = (count + SCAN_THREADS - 1u) / SCAN_THREADS;
  let end = min((thread + 1u) * share, count);
  var sum = vec2u(0u);
  for (var i = thread * share; i < end; i++) {
    sum += tileSums[i];
  }
  let scan = scanWorkgroup(thread, sum);
  var before = scan.before;
  for (var i = thread * share; i < end; i++) {
    let own = tileSums[i];
    tileSums[i] = before;
    before += own;
  }
  if (thread == 0u) {
    tileSums[count] = scan.total;
  }
}
