#include "logits.wgsl"

@group(0) @binding(2) var<storage, read> mean: f32;
@group(0) @binding(3) var<storage, read_write> histogram: array<atomic<u32>, BINS>;

var<workgroup> tileHistogram: array<atomic<u32>, BINS>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (isInFrame(vec2i(id.xy))) {
    atomicAdd(&tileHistogram[logitBin(id.xy, mean)], 1u);
  }
  workgroupBarrier();
  for (var bin = thread; bin < BINS; bin += 256u) {
    let pixels = atomicLoad(&tileHistogram[bin]);
    if (pixels > 0u) {
      atomicAdd(&histogram[bin], pixels);
    }
  }
}
