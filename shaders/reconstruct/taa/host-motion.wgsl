#include "../../frame/depth.wgsl"
#include "../../frame/frame.wgsl"

// Makes the four-channel motion image from a rasteriser's depth and two-channel motion.
struct HostCamera {
  viewFromClip: mat4x4f,
  previousViewFromView: mat4x4f,
  uvFromMotion: vec2f,
  // Otherwise the depth texture holds view depth, and the matrices are unused.
  isProjected: u32,
}

@group(0) @binding(0) var<uniform> camera: HostCamera;
@group(0) @binding(1) var depth: texture_2d<f32>;
@group(0) @binding(2) var hostMotion: texture_2d<f32>;
@group(0) @binding(3) var motion: texture_storage_2d<rgba32float, write>;

// The surface's view depth last frame and now. Only the camera is taken to have moved it in depth.
fn viewDepths(pixel: vec2u) -> vec2f {
  let stored = textureLoad(depth, pixel, 0).x;
  if (camera.isProjected == 0u) {
    return vec2f(min(stored, 1e20));
  }
  let uv = (vec2f(pixel) + 0.5 + frame.jitterPx) / vec2f(frame.size);
  let point = camera.viewFromClip * vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, stored, 1.0);
  // w is 0 on a far plane at infinity.
  return abs(vec2f((camera.previousViewFromView * point).z, point.z)) / max(abs(point.w), 1e-20);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (isInFrame(vec2i(id.xy))) {
    let depths = viewDepths(id.xy);
    let motionUv = textureLoad(hostMotion, id.xy, 0).xy * camera.uvFromMotion;
    textureStore(motion, id.xy, vec4f(motionUv, encodeDepth(depths.x), encodeDepth(depths.y)));
  }
}
