#include "../taa/guides.wgsl"
#include "../taa/rejection.wgsl"
#include "texel.wgsl"

// Divides out albedo, and accumulates illumination and its luminance moments over time.
// `reportDiagnostics` is linked in by src/reconstruct/taa/debug-images.ts.
@group(0) @binding(0) var radiance: texture_2d<f32>;
@group(0) @binding(1) var counts: texture_2d<u32>;
@group(0) @binding(2) var albedo: texture_2d<f32>;
@group(0) @binding(3) var previousTexels: texture_2d<u32>;
@group(0) @binding(4) var previousMoments: texture_2d<f32>;
@group(0) @binding(5) var filtered: texture_storage_2d<rgba32uint, write>;
// The mean luminance, its mean square, the frames behind them, and the object id.
@group(0) @binding(6) var moments: texture_storage_2d<rgba32float, write>;

const DEPTH_TOLERANCE = 0.03;
const MIN_NORMAL_COSINE = 0.7;
const MAX_FRAMES = 255.0;

// What this pixel's surface was like last frame.
struct Expected {
  depthRange: vec2f,
  normal: vec3f,
  id: f32,
}

struct Past {
  illumination: vec4f,
  moments: vec3f,
  weight: f32,
}

fn logDepthAt(pixel: vec2i) -> f32 {
  return log2(max(decodeDepth(motionAt(mirroredIntoFrame(pixel)).w), 1e-20));
}

fn withTap(past: Past, tap: vec2i, weight: f32, expected: Expected) -> Past {
  let pixel = clamp(tap, vec2i(0), vec2i(frame.previousSize) - 1);
  let texel = unpackTexel(textureLoad(previousTexels, pixel, 0));
  let stored = textureLoad(previousMoments, pixel, 0);
  let isSameSurface = stored.w == expected.id && dot(texel.normal, expected.normal) > MIN_NORMAL_COSINE
    && depthMatches(exp2(texel.logDepth), expected.depthRange.x, expected.depthRange.y, DEPTH_TOLERANCE);
  if (!isSameSurface || stored.z == 0.0) {
    return past;
  }
  let illumination = past.illumination + weight * texel.illumination;
  return Past(illumination, past.moments + weight * stored.xyz, past.weight + weight);
}

fn fetchPast(pixel: vec2i, motionUv: vec2f, expected: Expected) -> Past {
  let size = vec2f(frame.previousSize);
  let jitters = f32(settings.followsJitter) * vec4f(frame.jitterPx, frame.previousJitterPx);
  let position = ((vec2f(pixel) + 0.5 + jitters.xy) / vec2f(frame.size) - motionUv) * size - jitters.zw;
  var past = Past();
  if (!isInHistory(position, size)) {
    return past;
  }
  let corner = floor(position - 0.5);
  for (var i = 0; i < 4; i++) {
    let offset = vec2i(i & 1, i >> 1u);
    let weights = 1.0 - abs(position - 0.5 - corner - vec2f(offset));
    past = withTap(past, vec2i(corner) + offset, weights.x * weights.y, expected);
  }
  if (past.weight < 0.01) {
    // Edges and thin geometry find their surface a pixel away.
    past = Past();
    for (var i = 0; i < 9; i++) {
      past = withTap(past, vec2i(floor(position)) + vec2i(i % 3, i / 3) - 1, 1.0, expected);
    }
  }
  if (past.weight == 0.0) {
    return past;
  }
  let gain = exposureChange();
  let illumination = past.illumination / past.weight * vec4f(vec3f(gain), 1.0);
  return Past(illumination, past.moments / past.weight * vec3f(gain, gain * gain, 1.0), 1.0);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let guide = motionAt(pixel);
  let surfaceAlbedo = finiteOrZero(textureLoad(albedo, pixel, 0));
  let sample = exposedSample(textureLoad(radiance, pixel, 0), textureLoad(counts, pixel, 0).x);
  var texel = Texel(sample / demodulator(surfaceAlbedo), 0.0, logDepthAt(pixel), normalAt(pixel));
  let exactId = f32(objectIdAt(pixel) & 0xffffffu);

  var past = Past();
  if (frame.hasHistory != 0u && guide.z >= 0.0) {
    let before = vec2f(logDepthAt(pixel - vec2i(1, 0)), logDepthAt(pixel - vec2i(0, 1)));
    let after = vec2f(logDepthAt(pixel + vec2i(1, 0)), logDepthAt(pixel + vec2i(0, 1)));
    // A tap is up to two pixels away, jitter included. On a thin object both sides are another surface, hence the cap.
    let spread = min(2.0 * dot(depthSlope(texel.logDepth, before, after), vec2f(1.0)), 0.5);
    let depthRange = decodeDepth(guide.z) * exp2(vec2f(-spread, spread));
    past = fetchPast(pixel, guide.xy, Expected(depthRange, texel.normal, exactId));
  }

  var accumulated = past.moments;
  var alpha = 0.0;
  if (isKnown(sample)) {
    let reactive = max(saturate(surfaceAlbedo.a), f32(isBackground(texel)));
    let frames = min(past.moments.z * (1.0 - reactive) + 1.0, MAX_FRAMES);
    let brightness = luminance(texel.illumination.rgb);
    let leastAlpha = max(1.0 / frames, reactive);
    let momentsAlpha = max(settings.momentsAlpha, leastAlpha);
    alpha = max(settings.colorAlpha, leastAlpha);
    accumulated = vec3f(mix(past.moments.xy, vec2f(brightness, brightness * brightness), momentsAlpha), frames);
    texel.illumination = mix(past.illumination, texel.illumination, alpha);
  } else if (past.weight > 0.0) {
    texel.illumination = past.illumination;
  }
  texel.variance = max(accumulated.y - accumulated.x * accumulated.x, 0.0);
  textureStore(filtered, pixel, packTexel(texel));
  textureStore(moments, pixel, vec4f(accumulated, exactId));
  reportDiagnostics(pixel, (1.0 - alpha) * past.weight, 1.0 - past.weight, 0.0, texel.variance);
}
