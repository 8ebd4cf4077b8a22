#include "../../common/hash.wgsl"
#include "accumulation.wgsl"
#include "history-fetch.wgsl"
#include "neighbourhood.wgsl"
#include "reprojection.wgsl"
#include "settings.wgsl"
#include "rejection.wgsl"

// The second pass, at output size: corrects the history and blends this frame into it. A sample counts fully for the
// output pixel that it falls in, so a still image converges to the box-filtered one at any render scale.
// `reportDiagnostics` is linked in by src/reconstruct/taa/debug-images.ts.
@group(0) @binding(0) var reprojections: texture_2d<u32>;
@group(0) @binding(1) var previousAccumulations: texture_2d<u32>;
@group(0) @binding(2) var colors: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var accumulations: texture_storage_2d<r32uint, write>;

// Speeds in output pixels a frame.
const CALM_SPEED = 0.02;
const MOVING_SPEED = 1.0;
const FAST_SPEED = 32.0;
// The tone map's knee is far above white: a lower one would darken noisy input.
const COMPRESSION = 1.0 / 32.0;
// What an estimate from the samples around a pixel weighs, against 1 for a sample inside it.
const GUESS_WEIGHT = 0.125;
// A sample up to this many times brighter than its history is no firefly, whatever its neighbours say.
const FAMILIAR_RATIO = 16.0;

struct Past {
  position: vec2f,
  color: vec4f,
  // The weight is 0 if there is no history.
  state: Accumulation,
}

fn fetchPast(pixel: vec2i, outputSize: vec2f, reprojection: Reprojection) -> Past {
  let size = historySize();
  let ratio = select(size / outputSize, vec2f(1.0), size == outputSize);
  let position = (vec2f(pixel) + 0.5) * ratio - reprojection.motionUv * size;
  if (reprojection.isDisoccluded || !isInHistory(position, size)) {
    return Past();
  }
  let fetched = historyCatmullRom(position);
  if (!all(areFinite(fetched))) {
    return Past();
  }
  var state = unpackAccumulation(textureLoad(previousAccumulations, vec2i(clamp(position, vec2f(0.0), size - 1.0)), 0));
  state.deviation *= exposureChange();
  return Past(position, workingHistory(fetched), state);
}

// History that no sample has confirmed for all the frames of its trust is no rare event, but something that has gone.
fn isTrustSpent(past: Past) -> bool {
  return past.state.trust == 1u;
}

// Path samples are skewed: nine of them often miss the rare bright ones, and a box made from those alone would cut
// the history's energy. The pixel's own record of its noise widens it. Darkness all around still means that a light
// went out, unless the noise is so far above the mean that most samples were always black.
fn historyBox(around: Neighbourhood, past: Past) -> ColorBox {
  let box = varianceBox(around.mean, around.deviation, settings.gamma, around.range);
  let noise = select(f32(settings.isNoisy) * past.state.deviation, 0.0, isTrustSpent(past));
  let slack = min(0.75 * noise, max(2.0 * around.range.high.x, 2.0 * (noise - past.color.x)));
  let widening = slack * vec4f(1.0, 0.5, 0.5, 0.0);
  return ColorBox(box.low - widening * vec4f(0.0, 1.0, 1.0, 0.0), box.high + widening);
}

fn nextTrust(past: Past, around: Neighbourhood, isStable: bool) -> u32 {
  let isConfirmed = past.state.weight == 0.0 || boxDistance(past.color, around.range) <= 1.0;
  return select(0u, select(max(past.state.trust, 1u) - 1u, FULL_TRUST, isConfirmed), isStable);
}

// Rounding to the nearest would lose every step smaller than half an f16's last place, and stall a long mean.
fn roundAtRandomToF16(value: vec4f, pixel: vec2u) -> vec4f {
  let chance = hashPair(pixel.x | (pixel.y << 16u), frame.number) & 0x1fffu;
  return bitcast<vec4f>((bitcast<vec4u>(value) + chance) & vec4u(0xffffe000u));
}

// The history after correction, and what the correction tells.
struct Review {
  color: vec4f,
  // How far the lighting has moved away from the history, from 0 to 1.
  change: f32,
  isAboutToClip: bool,
}

fn reviewHistory(past: Past, around: Neighbourhood, isCalm: bool, stride: f32) -> Review {
  if (past.state.weight == 0.0 || around.count == 0.0 || settings.isSettled != 0u) {
    return Review(past.color, 0.0, false);
  }
  let box = historyBox(around, past);
  let distance = boxDistance(past.color, box);
  var corrected = select(clampToBox(past.color, box), clipToBox(past.color, box), settings.clips != 0u);
  if (isCalm && past.state.trust > 1u && distance > 1.0) {
    corrected = select(corrected, past.color, isThinFeature(past.position, stride, corrected, past.color - corrected));
  }
  let change = saturate(2.0 * abs(past.color.x - corrected.x) / max(max(past.color.x, corrected.x), 1e-4));
  let isAboutToClip = distance > 0.75 && distance <= 1.0 && !isCalm;
  return Review(select(past.color, corrected, settings.colorCorrection != 0u), change, isAboutToClip);
}

// The least that this frame weighs. `unrest` and `haste` go from 0 to 1.
fn frameWeightOf(past: Past, review: Review, unrest: f32, haste: f32, isCalm: bool) -> f32 {
  if (settings.isStill != 0u) {
    return settings.restWeight;
  }
  // Just before correction sets in, a smaller step keeps history from being pushed in and out of the box.
  let usual = mix(settings.minWeight, settings.maxWeight, unrest) * select(1.0, 0.85, review.isAboutToClip);
  // Each fetch between texels blurs the history. In a clean image that costs more than a long history gains.
  let noisiness = f32(settings.isNoisy) * saturate(past.state.deviation / max(review.color.x, 1e-4));
  let blur = select(0.5 * resamplingBlur(past.position) * (1.0 - noisiness), 0.0, isCalm);
  return mix(usual, settings.fastWeight, max(haste, blur));
}

// Space stands in for time. A clean image has no noise, but some of its contrast is aliasing.
fn firstVariance(pixel: vec2i, around: Neighbourhood) -> f32 {
  if (settings.isNoisy != 0u) {
    return spatialNoise(pixel, around);
  }
  return 0.1 * around.deviation.x * around.deviation.x;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let outputSize = outputSizeOf(textureDimensions(colors));
  if (any(id.xy >= outputSize)) {
    return;
  }
  let pixel = vec2i(id.xy);
  let scale = vec2f(frame.size) / vec2f(outputSize);
  let position = positionAmongSamples(pixel, outputSize);
  let nearest = nearestSample(pixel, outputSize);
  let reprojection = unpackReprojection(textureLoad(reprojections, nearest, 0));
  let around = neighbourhoodOf(nearest);
  let past = fetchPast(pixel, vec2f(outputSize), reprojection);
  let speed = length(reprojection.motionUv * vec2f(outputSize));
  let isCalm = speed < CALM_SPEED && !reprojection.isAtMovingEdge;
  let review = reviewHistory(past, around, isCalm, 1.0 / scale.x);
  let history = review.color;
  let unrest = max(saturate(speed / MOVING_SPEED), review.change);
  let haste = saturate((speed - MOVING_SPEED) / (FAST_SPEED - MOVING_SPEED));
  let guessWeight = max(haste, GUESS_WEIGHT * max(unrest, f32(past.state.weight < 1.0)));

  var current = sampleAt(nearest);
  var weight = 1.0;
  let isInside = all(outputSize == frame.size) || all(abs(position - vec2f(nearest)) <= 0.5 * scale);
  if (isInside && isKnown(current)) {
    let restored = clamp(FAMILIAR_RATIO * history.x / max(current.x, 1e-4), 1.0, reprojection.fireflyGain);
    current = vec4f(current.xyz * restored, current.a);
  } else {
    current = around.mean;
    weight = guessWeight * f32(around.count > 0.0);
    if (UPSCALES && max(weight, reprojection.reactive) > 0.0) {
      current = interpolatedSample(position, around);
    }
  }

  // When upscaling, a pixel gets less than a sample a frame. Under change it keeps fewer, so as to follow as quickly.
  let weightPerFrame = mix(1.0, mix(guessWeight, 1.0, scale.x * scale.y), unrest);
  let keptFrames = 1.0 / frameWeightOf(past, review, unrest, haste, isCalm) - 1.0;
  let keptWeight = min(past.state.weight, keptFrames * weightPerFrame);
  let reactive = reprojection.reactive * f32(around.count > 0.0);
  let blend = max(weight / max(keptWeight + weight, 1e-6), max(reactive, f32(settings.replacesHistory)));
  let color = blendToneMapped(history, current, blend, select(COMPRESSION, 0.0, isCalm));
  textureStore(colors, pixel, roundAtRandomToF16(toStorableRange(fromYCoCg(color)), id.xy));

  // A light that went out takes its noise with it.
  let deviation = past.state.deviation * select(1.0, history.x / past.color.x, history.x < past.color.x);
  var variance = deviation * deviation;
  if (past.state.weight == 0.0) {
    variance = firstVariance(nearest, around);
  } else if (!reprojection.isAtMovingEdge) {
    let rate = max(blend, weight / 32.0);
    variance = (1.0 - rate) * (variance + rate * (current.x - history.x) * (current.x - history.x));
  }
  let total = mix(keptWeight + weight, max(weight, GUESS_WEIGHT), reactive);
  let trust = nextTrust(past, around, isCalm && review.change < 0.1);
  let state = Accumulation(total, sqrt(variance) * (1.0 - reactive), trust);
  textureStore(accumulations, pixel, packAccumulation(state));

  let hadHistory = f32(past.state.weight > 0.0);
  let correction = length(history - past.color) / max(max(past.color.x, history.x), 1e-4);
  reportDiagnostics(pixel, (1.0 - blend) * hadHistory, 1.0 - hadHistory, saturate(correction), variance);
}
