#include "texel.wgsl"

@group(0) @binding(0) var texels: texture_2d<u32>;
@group(0) @binding(1) var filtered: texture_storage_2d<rgba32uint, write>;

// The relative depth error allowed for each pixel of distance, enough for guides in f16.
const MIN_SLOPE = 2e-3;
// A pixel on a thin object has no neighbour to measure its slope by.
const MAX_SLOPE = 0.1;

fn texelAt(pixel: vec2i) -> Texel {
  return unpackTexel(textureLoad(texels, mirroredIntoFrame(pixel), 0));
}

fn slopeAt(pixel: vec2i, centre: Texel) -> vec2f {
  let before = vec2f(texelAt(pixel - vec2i(1, 0)).logDepth, texelAt(pixel - vec2i(0, 1)).logDepth);
  let after = vec2f(texelAt(pixel + vec2i(1, 0)).logDepth, texelAt(pixel + vec2i(0, 1)).logDepth);
  return settings.depthSigma * min(depthSlope(centre.logDepth, before, after) + MIN_SLOPE, vec2f(MAX_SLOPE));
}

// Equations 3 to 5 of Schied et al. 2017, in one exponential. `offset` is not zero.
fn edgeWeight(centre: Texel, tap: Texel, offset: vec2i, slope: vec2f, luminanceScale: f32) -> f32 {
  let depth = abs(tap.logDepth - centre.logDepth) / dot(slope, abs(vec2f(offset)));
  let brightness = abs(luminance(tap.illumination.rgb) - luminance(centre.illumination.rgb)) * luminanceScale;
  let facing = settings.normalSigma * log(clamp(dot(tap.normal, centre.normal), 1e-4, 1.0));
  return select(0.0, exp(facing - depth - brightness), isKnown(tap.illumination));
}
