#include "../common/finite.wgsl"
#include "../common/hash.wgsl"
#include "../frame/depth.wgsl"
#include "../frame/metering.wgsl"
#include "tone-map.wgsl"

override STYLE_RADIANCE: u32;
override STYLE_OPAQUE_RADIANCE: u32;
override STYLE_COUNT: u32;
override STYLE_ALBEDO: u32;
override STYLE_NORMAL: u32;
override STYLE_DEPTH: u32;
override STYLE_MOTION: u32;
override STYLE_MOTION_ERROR: u32;
override STYLE_ALPHA: u32;
override STYLE_WEIGHT: u32;
override STYLE_VARIANCE: u32;
override STYLE_REJECTION: u32;

struct Display {
  previousViewFromView: mat4x4f,
  // xy: the image's half extent. z: 1 if that is at unit depth and grows with it, 0 for an orthographic camera.
  frustum: vec3f,
  previousFrustum: vec3f,
  ramp: array<vec4f, 9>,
  sourceSize: vec2u,
  style: u32,
  toneMap: u32,
  // 0 takes the metered exposure.
  fixedExposure: f32,
  meanCount: f32,
  masksEmptyPixels: u32,
  isPremultiplied: u32,
}

@group(0) @binding(0) var<uniform> display: Display;
@group(0) @binding(1) var<storage, read> metering: Metering;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var counts: texture_2d<u32>;
@group(0) @binding(4) var output: texture_storage_2d<rgba8unorm, write>;

fn ramp(position: f32) -> vec3f {
  let along = saturate(position) * 8.0;
  let stop = min(u32(along), 7u);
  return mix(display.ramp[stop].rgb, display.ramp[stop + 1u].rgb, along - f32(stop));
}

fn radianceColor(radiance: vec3f) -> vec3f {
  let exposure = select(metering.exposure, display.fixedExposure, display.fixedExposure > 0.0);
  let exposed = clamp(radiance, vec3f(0.0), vec3f(LARGEST_F16 / exposure)) * exposure;
  return srgbFromDisplayLinear(toneMap(display.toneMap, exposed));
}

// Depth has no natural scale, so it is shown against its geometric mean over a coarse grid.
fn meanLogDepth() -> f32 {
  const GRID = 6u;
  var sum = vec2f(0.0);
  for (var i = 0u; i < GRID * GRID; i++) {
    let depth = textureLoad(source, (2u * vec2u(i % GRID, i / GRID) + 1u) * display.sourceSize / (2u * GRID), 0).w;
    if (depth > 0.0 && depth < BACKGROUND_DEPTH) {
      sum += vec2f(log2(decodeDepth(depth)), 1.0);
    }
  }
  return sum.x / max(sum.y, 1.0);
}

fn depthColor(depth: f32) -> vec3f {
  if (depth >= BACKGROUND_DEPTH) {
    return vec3f(0.0);
  }
  return ramp(0.5 - (log2(max(decodeDepth(depth), 1e-30)) - meanLogDepth()) / 4.0);
}

// The motion in UV that a surface at rest would have at this pixel and depth.
fn cameraMotion(pixel: vec2u, depth: f32) -> vec2f {
  const NDC_FROM_UV = vec2f(2.0, -2.0);
  let uv = (vec2f(pixel) + 0.5) / vec2f(display.sourceSize);
  let onPlane = (uv - 0.5) * NDC_FROM_UV * display.frustum.xy;
  var point = vec4f(onPlane, -1.0, 0.0);
  if (depth < BACKGROUND_DEPTH) {
    let viewDepth = decodeDepth(depth);
    point = vec4f(onPlane * select(1.0, viewDepth, display.frustum.z > 0.0), -viewDepth, 1.0);
  } else if (display.frustum.z == 0.0) {
    return vec2f(0.0);
  }
  let before = display.previousViewFromView * point;
  let halfExtent = display.previousFrustum.xy * select(1.0, max(-before.z, 1e-20), display.previousFrustum.z > 0.0);
  return uv - (before.xy / halfExtent / NDC_FROM_UV + 0.5);
}

// The sRGB colour of a texel in one of the opaque views. Legends and docs/viewer.md state these scales.
fn diagnosticColor(pixel: vec2u, texel: vec4f) -> vec3f {
  let style = display.style;
  let size = vec2f(display.sourceSize);
  if (style == STYLE_OPAQUE_RADIANCE) {
    return radianceColor(texel.rgb);
  } else if (style == STYLE_COUNT) {
    let count = f32(textureLoad(counts, pixel, 0).r);
    return ramp(0.5 + log2(max(count, 1e-6) / display.meanCount) / 6.0);
  } else if (style == STYLE_ALBEDO) {
    return srgbFromDisplayLinear(texel.rgb);
  } else if (style == STYLE_NORMAL) {
    return 0.5 + 0.5 * texel.xyz;
  } else if (style == STYLE_DEPTH) {
    return depthColor(texel.w);
  } else if (style == STYLE_MOTION) {
    let motionPx = texel.xy * size;
    return vec3f(0.5 + 0.5 * motionPx / (length(motionPx) + 4.0), 0.5);
  } else if (style == STYLE_MOTION_ERROR) {
    return ramp(length((texel.xy - cameraMotion(pixel, texel.w)) * size) / 2.0);
  } else if (style == STYLE_ALPHA) {
    return ramp(texel.a);
  } else if (style == STYLE_WEIGHT) {
    return ramp(texel.r);
  } else if (style == STYLE_VARIANCE) {
    return ramp(1.0 + log2(max(texel.r, 1e-20)) / log2(1e6));
  } else if (style == STYLE_REJECTION) {
    return vec3f(texel.rg, 0.0);
  }
  return vec3f(0.0);
}

// sRGB with straight alpha.
fn pixelColor(pixel: vec2u) -> vec4f {
  let texel = finiteOrZero(textureLoad(source, pixel, 0));
  if (display.style != STYLE_RADIANCE) {
    return vec4f(diagnosticColor(pixel, texel), 1.0);
  }
  if (display.masksEmptyPixels != 0u && textureLoad(counts, pixel, 0).r == 0u) {
    return vec4f(0.0, 0.0, 0.0, 1.0);
  }
  // Tone curves are not linear, so they must see the surface's own colour, not its share of the pixel.
  let alpha = saturate(texel.a);
  return select(vec4f(0.0), vec4f(radianceColor(texel.rgb / max(alpha, 1e-6)), alpha), alpha > 0.0);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(output);
  if (any(id.xy >= size)) {
    return;
  }
  var color = saturate(pixelColor((2u * id.xy + 1u) * display.sourceSize / (2u * size)));
  if (display.isPremultiplied != 0u) {
    color = vec4f(color.rgb * color.a, color.a);
  }
  // Less than one step of noise leaves exact bytes as they are, and one value for all channels keeps rgb <= alpha.
  let dither = 0.01 + 0.98 * unitFloat(hashPair(id.x, id.y));
  textureStore(output, id.xy, floor(color * 255.0 + dither) / 255.0);
}
