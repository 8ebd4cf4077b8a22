#include "../../common/finite.wgsl"

@group(0) @binding(80) var diagnostics: texture_storage_2d<rgba16float, write>;

fn reportDiagnostics(pixel: vec2i, historyWeight: f32, disocclusion: f32, correction: f32, variance: f32) {
  textureStore(diagnostics, pixel, vec4f(historyWeight, disocclusion, correction, min(variance, LARGEST_F16)));
}
