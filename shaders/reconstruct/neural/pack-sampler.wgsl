#include "features.wgsl"
#include "warp.wgsl"

// Warps the history, once for both networks, and writes the sampler's input.
@group(0) @binding(0) var warpedColor: texture_storage_2d<rgba16float, write>;
@group(0) @binding(1) var warpedState: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var warpedCues: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = sourcePixel(id.xy);
  let motion = loadMotion(pixel);
  let greyAlbedo = grey(loadAlbedo(pixel));
  let warped = warpHistory(pixel, motion, greyAlbedo);
  if (isInFrame(vec2i(id.xy))) {
    textureStore(warpedColor, pixel, roundToF16(warped.color));
    textureStore(warpedState, pixel, roundToF16(warped.state));
    textureStore(warpedCues, pixel, roundToF16(warped.cues));
  }
  let greyHistory = compress(vec3f(grey(warped.color.rgb))).x;
  let tensor = InputLayout(neural.samplerInput, neural.samplerOverflowPlane);
  storeFeatures(tensor, 0u, id.xy, vec4f(greyHistory, greyAlbedo, depthFeature(motion.w), countFeature(neural.spp)));
  storeFeatures(tensor, 1u, id.xy, shapeFeatures(pixel, motion.xy));
  storeFeatures(tensor, 2u, id.xy, cueFeatures(warped.cues));
  storeFeatures(tensor, 3u, id.xy, warped.state);
}
