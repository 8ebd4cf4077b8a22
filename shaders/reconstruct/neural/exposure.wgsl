#include "../../frame/frame.wgsl"
#include "../../frame/metering.wgsl"

@group(0) @binding(40) var<storage, read> metering: Metering;
@group(0) @binding(41) var<storage, read> previousMetering: Metering;

// History was stored at the last frame's exposure.
fn historyGain() -> f32 {
  return select(1.0, metering.exposure / previousMetering.exposure, frame.hasHistory != 0u);
}
