#include "conversion.wgsl"

@group(0) @binding(1) var<storage, read> channelsLast: array<Real>;
@group(0) @binding(2) var<storage, read_write> planes: array<vec4<Real>>;

@compute @workgroup_size(16, 16)
fn toPlanes(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= conversion.size)) { return; }
  let first = firstChannel(id.xy);
  for (var channel = 0u; channel < conversion.channels; channel += 4) {
    var values = vec4<Real>();
    for (var i = 0u; i < 4; i++) {
      if (channel + i < conversion.channels) { values[i] = channelsLast[first + channel + i]; }
    }
    planes[denseIndex(conversion.size, channel / 4, id.xy)] = values;
  }
}
