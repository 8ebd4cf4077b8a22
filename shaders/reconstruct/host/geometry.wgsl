#include "../../frame/depth.wgsl"
#include "../../frame/frame.wgsl"

// Reads a host's depth and motion, in whatever convention it has. A texture that it lacks is one texel of zeros.
struct HostGeometry {
  viewFromClip: mat4x4f,
  previousViewFromView: mat4x4f,
  previousClipFromView: mat4x4f,
  uvFromMotion: vec2f,
  depthKind: u32,
  hasMotion: u32,
  isPerspective: u32,
}

// The order of DEPTH_KINDS in host-geometry.ts.
const VIEW_DEPTH = 0u;
const RAY_DISTANCE = 1u;
const DEPTH_BUFFER = 2u;
const DEPTH_IN_MOTION = 3u;
const NO_DEPTH = 4u;

@group(0) @binding(80) var<uniform> geometry: HostGeometry;
@group(0) @binding(81) var hostDepth: texture_2d<f32>;
@group(0) @binding(82) var hostMotion: texture_2d<f32>;

fn loadOptional(image: texture_2d<f32>, pixel: vec2u) -> vec4f {
  return textureLoad(image, min(pixel, textureDimensions(image) - 1u), 0);
}

fn storedDepth(pixel: vec2u) -> f32 {
  return select(loadOptional(hostDepth, pixel).x, 1.0, geometry.depthKind == NO_DEPTH);
}

fn ndcOf(pixel: vec2u) -> vec2f {
  let uv = (vec2f(pixel) + 0.5 + frame.jitterPx) / vec2f(frame.size);
  return vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y);
}

// Some point on the pixel's ray, in view space.
fn pointOnRay(pixel: vec2u) -> vec3f {
  let point = geometry.viewFromClip * vec4f(ndcOf(pixel), 0.5, 1.0);
  return point.xyz / point.w;
}

// The surface in view space, as a homogeneous point: w is 0 on a far plane at infinity.
fn viewPoint(pixel: vec2u, stored: f32) -> vec4f {
  if (geometry.depthKind == DEPTH_BUFFER) {
    return geometry.viewFromClip * vec4f(ndcOf(pixel), stored, 1.0);
  }
  let ray = pointOnRay(pixel);
  let depth = min(stored, 1e20);
  if (geometry.isPerspective == 0u) {
    return vec4f(ray.xy, -depth, 1.0);
  }
  return vec4f(ray * (depth / select(abs(ray.z), length(ray), geometry.depthKind == RAY_DISTANCE)), 1.0);
}

fn motionUvOf(pixel: vec2u, point: vec4f) -> vec2f {
  if (geometry.hasMotion != 0u) {
    return textureLoad(hostMotion, pixel, 0).xy * geometry.uvFromMotion;
  }
  // A point that was behind the camera gets a motion that leaves the frame.
  let previous = geometry.previousClipFromView * point;
  return select(vec2f(2.0), (ndcOf(pixel) - previous.xy / previous.w) * vec2f(0.5, -0.5), previous.w > 0.0);
}

// A texel of the four-channel motion image. Only the camera is taken to have moved the surface in depth.
fn motionOf(pixel: vec2u, point: vec4f) -> vec4f {
  let depths = abs(vec2f((geometry.previousViewFromView * point).z, point.z)) / max(abs(point.w), 1e-20);
  return vec4f(motionUvOf(pixel, point), encodeDepth(depths.x), encodeDepth(depths.y));
}
