#include "../common/finite.wgsl"
#include "frame.wgsl"

// The GPU's copy of `Samples` in src/frame/images.ts.
@group(0) @binding(101) var radiance: texture_2d<f32>;
@group(0) @binding(102) var counts: texture_2d<u32>;

struct PixelSamples {
  color: vec4f,
  count: f32,
}

// Every method reads its samples here. A pixel that is outside the frame or not finite is unknown: its count is 0.
fn loadSamples(pixel: vec2i) -> PixelSamples {
  let color = textureLoad(radiance, clampToFrame(pixel), 0);
  let count = textureLoad(counts, clampToFrame(pixel), 0).r;
  if (!isInFrame(pixel) || count == 0u || !all(areFinite(color))) {
    return PixelSamples();
  }
  return PixelSamples(clamp(color, vec4f(0.0), vec4f(vec3f(1e30), 1.0)), f32(count));
}
