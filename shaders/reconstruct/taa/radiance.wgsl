#include "../../common/finite.wgsl"
#include "../../frame/metering.wgsl"

// The filters work on radiance with exposure applied, so that their thresholds suit any scene and f16 holds it.
@group(0) @binding(91) var<storage, read> metering: Metering;
@group(0) @binding(92) var<storage, read> previousMetering: Metering;

// A colour of which nothing is known. It is not black, and gets no weight.
const UNKNOWN = vec4f(0.0, 0.0, 0.0, -1.0);

fn isKnown(color: vec4f) -> bool {
  return color.a >= 0.0;
}

fn toStorableRange(color: vec4f) -> vec4f {
  return clamp(color, vec4f(0.0), vec4f(vec3f(LARGEST_F16), 1.0));
}

fn exposedSample(radiance: vec4f, count: u32) -> vec4f {
  if (count == 0u || !all(areFinite(radiance))) {
    return UNKNOWN;
  }
  let bounded = min(radiance.rgb, vec3f(LARGEST_F16 / metering.exposure));
  return toStorableRange(vec4f(bounded * metering.exposure, radiance.a));
}

fn withoutExposure(color: vec4f) -> vec4f {
  return vec4f(color.rgb / metering.exposure, color.a);
}

// What brings last frame's stored values to this frame's exposure.
fn exposureChange() -> f32 {
  return metering.exposure / previousMetering.exposure;
}
