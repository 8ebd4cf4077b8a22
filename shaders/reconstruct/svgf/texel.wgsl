#include "../../common/color.wgsl"
#include "../../frame/frame.wgsl"
#include "../taa/octahedral.wgsl"
#include "../taa/radiance.wgsl"

// `SvgfParameters` in src/reconstruct/svgf/svgf-options.ts.
struct SvgfSettings {
  colorAlpha: f32,
  momentsAlpha: f32,
  depthSigma: f32,
  normalSigma: f32,
  luminanceSigma: f32,
  // Fetching history along the jitter blurs it a little in every frame, but without it an upscaler shows blocks.
  followsJitter: u32,
}

@group(0) @binding(90) var<uniform> settings: SvgfSettings;

// All that a filter tap needs, in one rgba32uint texel, so that it costs one fetch.
struct Texel {
  // Exposed radiance over albedo, and alpha. May be UNKNOWN.
  illumination: vec4f,
  // Of the illumination's luminance.
  variance: f32,
  // log2 of the view depth, so that differences are relative.
  logDepth: f32,
  normal: vec3f,
}

const BACKGROUND_LOG_DEPTH = 63.0;
const NORMAL_BITS = 10u;
const NORMAL_MASK = 0xfffffu;

// The variance keeps its exponent and four bits of mantissa, above the normal.
fn withIllumination(packed: vec4u, illumination: vec4f, variance: f32) -> vec4u {
  let halves = roundToF16(illumination);
  let varianceBits = ((bitcast<u32>(variance) + 0x40000u) << 1u) & ~NORMAL_MASK;
  return vec4u(pack2x16float(halves.rg), pack2x16float(halves.ba), packed.z, varianceBits | (packed.w & NORMAL_MASK));
}

fn packTexel(texel: Texel) -> vec4u {
  let surface = vec4u(0u, 0u, bitcast<u32>(texel.logDepth), packDirection(texel.normal, NORMAL_BITS));
  return withIllumination(surface, texel.illumination, texel.variance);
}

fn unpackTexel(packed: vec4u) -> Texel {
  return Texel(
    vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y)),
    bitcast<f32>((packed.w & ~NORMAL_MASK) >> 1u),
    bitcast<f32>(packed.z),
    unpackDirection(packed.w, NORMAL_BITS),
  );
}

// The background has no noise to remove, and no guide that would keep its detail.
fn isBackground(texel: Texel) -> bool {
  return texel.logDepth > BACKGROUND_LOG_DEPTH;
}

// The floor keeps reflections on a black surface finite.
fn demodulator(albedo: vec4f) -> vec4f {
  return vec4f(max(finiteOrZero(albedo).rgb, vec3f(0.03)), 1.0);
}

// The change of depth a pixel along each axis, from the side that is smoother and so on the same surface.
fn depthSlope(centre: f32, before: vec2f, after: vec2f) -> vec2f {
  return min(abs(before - centre), abs(after - centre));
}

// For a pixel at most one outside. Clamping would give the border a slope of zero.
fn mirroredIntoFrame(pixel: vec2i) -> vec2i {
  return clampToFrame(2 * clampToFrame(pixel) - pixel);
}
