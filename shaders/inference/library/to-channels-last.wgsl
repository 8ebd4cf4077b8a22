#include "conversion.wgsl"

@group(0) @binding(1) var<storage, read> planes: array<vec4<Real>>;
@group(0) @binding(2) var<storage, read_write> channelsLast: array<Real>;

@compute @workgroup_size(16, 16)
fn toChannelsLast(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= conversion.size)) { return; }
  let first = firstChannel(id.xy);
  for (var channel = 0u; channel < conversion.channels; channel += 4) {
    let values = planes[denseIndex(conversion.size, channel / 4, id.xy)];
    for (var i = 0u; i < 4; i++) {
      if (channel + i < conversion.channels) { channelsLast[first + channel + i] = values[i]; }
    }
  }
}
