#include "../../common/color.wgsl"
#include "../../frame/metering.wgsl"
#include "../../frame/samples.wgsl"

// A denoiser blurs away some of the detail that jitter uncovers, and the samples still have it. This moves its image
// back towards them where its contrast is large against their noise. The upscaler's mean removes the noise let in.
@group(0) @binding(0) var<storage, read> metering: Metering;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var restored: texture_storage_2d<rgba32float, write>;

// By how much that mean is counted on to divide the noise's variance.
const NOISE_REDUCTION = 2.0;

// Compressed, so that the rim of a lamp does not vouch for the dark pixels beside it.
fn brightnessOf(color: vec4f) -> f32 {
  let exposed = min(luminance(max(finiteOrZero(color).rgb, vec3f(0.0))) * metering.exposure, LARGEST_F16);
  return exposed / (1.0 + 0.25 * exposed);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  // The image's brightness, its square, and the square of what the samples differ by.
  var means = vec3f(0.0);
  for (var i = 0; i < 9; i++) {
    let tap = clampToFrame(pixel + vec2i(i % 3, i / 3) - 1);
    let filtered = brightnessOf(textureLoad(image, tap, 0));
    let samples = loadSamples(tap);
    let residual = select(0.0, brightnessOf(samples.color) - filtered, samples.count > 0.0);
    means += vec3f(filtered, filtered * filtered, residual * residual) / 9.0;
  }
  let contrast = max(means.y - means.x * means.x, 0.0);
  let own = loadSamples(pixel);
  let share = select(0.0, contrast / (contrast + means.z / NOISE_REDUCTION + 1e-6), own.count > 0.0);
  textureStore(restored, pixel, mix(textureLoad(image, pixel, 0), own.color, share));
}
