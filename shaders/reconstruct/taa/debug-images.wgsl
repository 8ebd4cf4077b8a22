#include "output-grid.wgsl"

// Spreads what a pass reported over one image for each quantity, at the frame's size.
@group(0) @binding(0) var diagnostics: texture_2d<f32>;
// Those of the pass that corrected colours, which may be the same.
@group(0) @binding(1) var correctionDiagnostics: texture_2d<f32>;
@group(0) @binding(2) var historyWeight: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var rejection: texture_storage_2d<rgba16float, write>;
@group(0) @binding(4) var variance: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (!isInFrame(vec2i(id.xy))) {
    return;
  }
  // The output pixel that this one's sample fell in. When upscaling, the others only kept their history.
  let outputSize = outputSizeOf(textureDimensions(diagnostics));
  let sampleUv = (vec2f(id.xy) + 0.5 + frame.jitterPx) / vec2f(frame.size);
  let source = select(min(vec2u(sampleUv * vec2f(outputSize)), outputSize - 1u), id.xy, all(outputSize == frame.size));
  let reported = textureLoad(diagnostics, source, 0);
  textureStore(historyWeight, id.xy, vec4f(reported.x, 0.0, 0.0, 1.0));
  textureStore(rejection, id.xy, vec4f(reported.y, textureLoad(correctionDiagnostics, source, 0).z, 0.0, 1.0));
  textureStore(variance, id.xy, vec4f(reported.w, 0.0, 0.0, 1.0));
}
