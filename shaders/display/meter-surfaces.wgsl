#include "../common/color.wgsl"
#include "../common/workgroup-sum.wgsl"
#include "../frame/samples.wgsl"
#include "surface-tile.wgsl"

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var normal: texture_2d<f32>;
@group(0) @binding(2) var objectId: texture_2d<u32>;
@group(0) @binding(3) var<storage, read_write> surfaceTiles: array<SurfaceTile>;

// A background that is seen alone is metered as a grey card.
const BACKGROUND_REFLECTANCE = 0.225;
// A surface counts as at least this bright for its light, so that black is not lifted to grey.
const LEAST_REFLECTANCE = 0.1;

// The ground, whose id is the largest, shows the background. A short normal means a pixel that is partly background.
fn showsSurface(pixel: vec2i) -> bool {
  let id = textureLoad(objectId, pixel, 0).r;
  return id != 0u && id != ~0u && length(textureLoad(normal, pixel, 0).xyz) > 0.8;
}

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) tile: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let color = loadSamples(vec2i(id.xy)).color;
  let pixel = clampToFrame(vec2i(id.xy));
  let seen = vec2f(luminance(color.rgb), color.a * luminance(textureLoad(albedo, pixel, 0).rgb));
  let isSurface = showsSurface(pixel);
  let weight = select(BACKGROUND_WEIGHT, 1.0, isSurface);
  // Summing comes before dividing, as a dark or noisy pixel says little about the light.
  // The weight is squared so that a bright sky does not pass for light on the dark edge beside it.
  let reflectance = select(BACKGROUND_REFLECTANCE, 1.0, isSurface);
  let light = meanOf(sumWorkgroup(thread, weight * weight * seen * vec2f(1.0, reflectance)));
  let peaks = sumWorkgroup(thread, weight * vec2f(maxComponent(color.rgb), color.a));
  if (thread == 0u) {
    surfaceTiles[tileIndex(tile.xy)] = SurfaceTile(light, max(meanOf(peaks), LEAST_REFLECTANCE * light), peaks.y);
  }
}
