// Stands in for diagnostics-on.wgsl, so that a pass needs no image for them.
fn reportDiagnostics(pixel: vec2i, historyWeight: f32, disocclusion: f32, correction: f32, variance: f32) {}
