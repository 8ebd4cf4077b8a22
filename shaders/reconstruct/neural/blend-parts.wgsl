#include "exposure.wgsl"
#include "guides.wgsl"
#include "merge-scales.wgsl"

// The full-size head: a kernel for this frame, one for the history, alpha_t, and four channels of state.
const HISTORY_KERNEL_CHANNEL = 25u;
const ALPHA_CHANNEL = 50u;

@group(0) @binding(70) var warpedColor: texture_2d<f32>;

// With exposure applied.
struct BlendParts {
  current: vec4f,
  history: vec4f,
  historyWeight: f32,
}

// All threads of a 16x16 workgroup must make the call.
fn blendParts(pixel: vec2i, thread: u32) -> BlendParts {
  let illumination = filterAndMerge(pixel, thread);
  var parts = BlendParts();
  if (!isInFrame(pixel)) {
    return parts;
  }
  if (isKnown(illumination)) {
    parts.current = illumination * vec4f(modulation(loadAlbedo(pixel)), 1.0);
  }
  if (isKnown(textureLoad(warpedColor, pixel, 0))) {
    parts.history = applyKernel(warpedColor, pixel, HISTORY_KERNEL_CHANNEL) * vec4f(vec3f(historyGain()), 1.0);
    let alpha = sigmoid(loadHead(ALPHA_CHANNEL / 4u, pixel)[ALPHA_CHANNEL % 4u]);
    parts.historyWeight = select(1.0, alpha, isKnown(illumination));
  }
  return parts;
}
