#include "guides.wgsl"

// The networks' inputs. Changing any of them needs a new feature version and new weights.
@group(0) @binding(20) var<uniform> featureLayout: TensorLayout;
@group(0) @binding(21) var<storage, read> meanLogDepth: f32;
@group(0) @binding(22) var<storage, read_write> features: array<vec4<Real>>;
@group(0) @binding(23) var normal: texture_2d<f32>;

// A dispatch covers one band of the input.
fn tensorPixel(id: vec3u) -> vec2u {
  return id.xy + vec2u(0u, featureLayout.firstRow);
}

fn storeFeatures(plane: u32, pixel: vec2u, value: vec4f) {
  features[tensorIndex(featureLayout, frame.size, plane, pixel)] = vec4<Real>(value);
}

// The tensors are larger than the frame, which is mirrored into their padding.
fn sourcePixel(pixel: vec2u) -> vec2i {
  return max(min(vec2i(pixel), 2 * vec2i(frame.size) - 2 - vec2i(pixel)), vec2i(0));
}

fn compress(exposed: vec3f) -> vec3f {
  return pow(log(1.0 + min(exposed, vec3f(LARGEST_F16))) + 1e-4, vec3f(1.0 / 2.2));
}

fn countFeature(count: f32) -> f32 {
  return log2(1.0 + min(count, 63.0)) / 4.0;
}

fn depthFeature(encoded: f32) -> f32 {
  return clamp(0.5 * (logViewDepth(encoded) - meanLogDepth), -3.0, 3.0);
}

// The view-space normal, and how far history was carried.
fn shapeFeatures(pixel: vec2i, motionUv: vec2f) -> vec4f {
  let worldNormal = clamp(finiteOrZero(textureLoad(normal, pixel, 0)).xyz, vec3f(-1.0), vec3f(1.0));
  let shiftPx = motionUv * vec2f(frame.size) - frame.jitterPx + frame.previousJitterPx;
  let speed = select(0.0, min(sqrt(length(shiftPx)) / 4.0, 1.5), frame.hasHistory != 0u);
  return vec4f((frame.viewFromWorld * vec4f(worldNormal, 0.0)).xyz, speed);
}

// From `warpCues`.
fn cueFeatures(cues: vec4f) -> vec4f {
  return vec4f(cues.xy, log2(1.0 + cues.z) / 6.0, 2.0 * cues.w);
}
