#include "../../common/finite.wgsl"
#include "pixel-span.wgsl"

// The sum so far of the one pixel that a batch's end cuts through. Batches use the two entries in turn.
@group(0) @binding(6) var<storage, read_write> carries: array<vec4f, 2>;
@group(0) @binding(7) var radiance: texture_storage_2d<rgba32float, write>;
@group(0) @binding(8) var tracedCounts: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(SCAN_THREADS)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (!isTileInBatch(tile.xy)) {
    return;
  }
  let span = pixelSpan(tile.xy, thread);
  let isFinished = span.start < 0 && span.end <= 0;
  if (isFinished || !isInFrame(vec2i(span.pixel))) {
    return;
  }
  var sum = vec4f(0.0);
  if (span.start < 0) {
    sum = carries[batch.index & 1u];
  }
  let end = min(span.end, i32(batch.size));
  for (var slot = max(span.start, 0); slot < end; slot++) {
    let result = bitcast<vec4f>(slots[slot]);
    sum += select(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(result.rgb, 1.0 - result.a), all(areFinite(result)));
  }
  if (span.start < end && end < span.end) {
    carries[~batch.index & 1u] = sum;
  }
  let traced = max(end - span.start, 0);
  let mean = finiteOrZero(sum / f32(max(traced, 1)));
  // A GPU's n / n may be just under 1.
  let alpha = select(saturate(mean.a), 1.0, sum.a == f32(max(traced, 1)));
  textureStore(radiance, span.pixel, vec4f(mean.rgb, alpha));
  textureStore(tracedCounts, span.pixel, vec4u(u32(traced)));
}
