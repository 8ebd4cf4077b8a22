#include "../../frame/samples.wgsl"
#include "blend-parts.wgsl"
#include "warp.wgsl"

@group(0) @binding(0) var image: texture_storage_2d<rgba32float, write>;
@group(0) @binding(1) var color: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var state: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var past: texture_storage_2d<rg32uint, write>;

const MAX_PAST_SAMPLES = 128.0;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let pixel = headPixel(id);
  let parts = blendParts(pixel, thread);
  if (!isInFrame(pixel)) {
    return;
  }
  // Whatever the network did, only finite values are remembered.
  let blended = finiteOrZero(mix(parts.current, parts.history, parts.historyWeight));
  let exposed = clamp(blended, vec4f(0.0), vec4f(vec3f(LARGEST_F16), 1.0));
  let stateLogits = finiteOrZero(vec4f(loadHead(12u, pixel).w, loadHead(13u, pixel).xyz));
  let motion = loadMotion(pixel);
  let greyAlbedo = grey(loadAlbedo(pixel));
  let kept = finiteOrZero(parts.historyWeight * warpCues(footprintOf(pixel, motion), motion, greyAlbedo)).z;
  let samples = min(loadSamples(pixel).count + kept, MAX_PAST_SAMPLES);
  textureStore(image, pixel, vec4f(exposed.rgb / metering.exposure, exposed.a));
  textureStore(color, pixel, roundToF16(exposed));
  textureStore(state, pixel, roundToF16(tanh(clamp(stateLogits, vec4f(-10.0), vec4f(10.0)))));
  textureStore(past, pixel, packPast(Past(motion.w, samples, greyAlbedo)));
}
