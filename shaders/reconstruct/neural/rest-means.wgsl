#include "../../frame/samples.wgsl"
#include "rest.wgsl"

// All three are kept without exposure. `spread` holds the root of the count-weighted sum of squared deviations from
// the mean (West 1979), and in alpha the count.
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var previousMean: texture_2d<f32>;
@group(0) @binding(2) var previousSpread: texture_2d<f32>;
@group(0) @binding(3) var previousDenoisedMean: texture_2d<f32>;
@group(0) @binding(4) var mean: texture_storage_2d<rgba32float, write>;
@group(0) @binding(5) var spread: texture_storage_2d<rgba32float, write>;
@group(0) @binding(6) var denoisedMean: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let samples = loadSamples(pixel);
  var color = samples.color;
  var deviations = vec4f(0.0, 0.0, 0.0, samples.count);
  var denoised = textureLoad(image, pixel, 0);
  if (rest.frames > 1.0) {
    let before = textureLoad(previousMean, pixel, 0);
    let spreadBefore = textureLoad(previousSpread, pixel, 0);
    let count = spreadBefore.a + samples.count;
    let share = samples.count / max(count, 1.0);
    let step = expose(samples.color.rgb - before.rgb);
    let root = expose(spreadBefore.rgb);
    color = before + share * (samples.color - before);
    deviations = vec4f(sqrt(root * root + share * spreadBefore.a * step * step) / metering.exposure, count);
    // A frame's weight grows with its place in the rest, since the denoiser's first images are its worst.
    let denoisedBefore = textureLoad(previousDenoisedMean, pixel, 0);
    denoised = denoisedBefore + 2.0 / (rest.frames + 1.0) * (denoised - denoisedBefore);
  }
  textureStore(mean, pixel, color);
  textureStore(spread, pixel, deviations);
  textureStore(denoisedMean, pixel, denoised);
}
