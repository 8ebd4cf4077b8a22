#include "features.wgsl"
#include "warp.wgsl"

struct Budget {
  spp: f32,
}

// Warps the history's colour, and writes the sampler's input, unless that has no room for any row.
@group(0) @binding(0) var warpedColor: texture_storage_2d<rgba16float, write>;
@group(0) @binding(1) var<uniform> budget: Budget;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let place = tensorPixel(id);
  let pixel = sourcePixel(place);
  let motion = loadMotion(pixel);
  let footprint = footprintOf(pixel, motion);
  let color = warpColor(footprint);
  if (isInFrame(vec2i(place))) {
    textureStore(warpedColor, pixel, roundToF16(color));
  }
  if (featureLayout.stored.y == 0u) {
    return;
  }
  let greyAlbedo = grey(loadAlbedo(pixel));
  let greyHistory = compress(vec3f(grey(color.rgb))).x;
  storeFeatures(0u, place, vec4f(greyHistory, greyAlbedo, depthFeature(motion.w), countFeature(budget.spp)));
  storeFeatures(1u, place, shapeFeatures(pixel, motion.xy));
  storeFeatures(2u, place, cueFeatures(warpCues(footprint, motion, greyAlbedo)));
  storeFeatures(3u, place, warpState(footprint));
}
