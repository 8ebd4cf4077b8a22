#include "../../frame/samples.wgsl"
#include "exposure.wgsl"
#include "features.wgsl"
#include "warp.wgsl"

// Writes the denoiser's input, and the three scales of the noisy image that its kernels will filter.
@group(0) @binding(0) var warpedColor: texture_2d<f32>;
@group(0) @binding(3) var noisyFull: texture_storage_2d<rgba16float, write>;
@group(0) @binding(4) var noisyHalf: texture_storage_2d<rgba16float, write>;
@group(0) @binding(5) var noisyQuarter: texture_storage_2d<rgba16float, write>;

var<workgroup> tileColors: array<vec4f, 256>;
var<workgroup> tileCounts: array<f32, 256>;

// The mean over a square of this tile, weighted by counts.
fn blockMean(corner: vec2u, side: u32) -> vec4f {
  var sum = vec4f(0.0);
  var count = 0.0;
  for (var i = 0u; i < side * side; i++) {
    let thread = (corner.y + i / side) * 16u + corner.x + i % side;
    sum += tileCounts[thread] * tileColors[thread];
    count += tileCounts[thread];
  }
  return select(UNKNOWN, roundToF16(sum / max(count, 1.0)), count > 0.0);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let place = tensorPixel(id);
  let pixel = sourcePixel(place);
  let samples = loadSamples(pixel);
  let exposed = min(samples.color.rgb, vec3f(LARGEST_F16 / metering.exposure)) * metering.exposure;
  let albedo = loadAlbedo(pixel);
  let motion = loadMotion(pixel);
  let footprint = footprintOf(pixel, motion);
  let cues = warpCues(footprint, motion, grey(albedo));
  let noisy = compress(exposed);
  let history = compress(textureLoad(warpedColor, pixel, 0).rgb * historyGain());
  let change = select(0.0, grey(noisy - history) * cues.x, samples.count > 0.0);
  storeFeatures(0u, place, vec4f(noisy, countFeature(samples.count)));
  storeFeatures(1u, place, vec4f(history, 2.0 * change));
  storeFeatures(2u, place, vec4f(albedo, depthFeature(motion.w)));
  storeFeatures(3u, place, shapeFeatures(pixel, motion.xy));
  storeFeatures(4u, place, cueFeatures(cues));
  storeFeatures(5u, place, warpState(footprint));

  let illumination = roundToF16(vec4f(exposed / modulation(albedo), samples.color.a));
  tileColors[thread] = illumination;
  tileCounts[thread] = select(0.0, samples.count, isInFrame(vec2i(place)));
  workgroupBarrier();
  textureStore(noisyFull, place, select(UNKNOWN, illumination, tileCounts[thread] > 0.0));
  if (thread < 64u) {
    let block = vec2u(thread % 8u, thread / 8u);
    textureStore(noisyHalf, 8u * (place / 16u) + block, blockMean(2u * block, 2u));
  } else if (thread < 80u) {
    let block = vec2u(thread % 4u, (thread - 64u) / 4u);
    textureStore(noisyQuarter, 4u * (place / 16u) + block, blockMean(4u * block, 4u));
  }
}
