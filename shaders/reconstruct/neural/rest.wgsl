#include "../../frame/frame.wgsl"
#include "../../frame/metering.wgsl"

struct Rest {
  // How many frames the means hold, this one included.
  frames: f32,
}

// Exposed radiance is bounded by this before it is squared.
const LARGEST_EXPOSED = 1e12;

@group(0) @binding(10) var<uniform> rest: Rest;
@group(0) @binding(11) var<storage, read> metering: Metering;

fn expose(radiance: vec3f) -> vec3f {
  let bound = vec3f(LARGEST_EXPOSED / metering.exposure);
  return clamp(radiance, -bound, bound) * metering.exposure;
}
