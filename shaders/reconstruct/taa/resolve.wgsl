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

// Path samples are skewed: nine of them often miss the rare bright ones, and a box made from those alone would cut
// the history's energy. The pixel's own record of its noise widens it. Darkness all around still means that a light
// went out, unless the noise is so far above the mean that most samples were always black.
fn historyBox(around: Neighbourhood, past: Past) -> ColorBox {
  let box = varianceBox(around.mean, around.deviation, settings.gamma, around.range);
  let noise = f32(settings.isNoisy) * past.state.deviation;
  let slack = min(0.75 * noise, max(2.0 * around.range.high.x, 2.0 * (noise - past.color.x)));
  let widening = slack * vec4f(1.0, 0.5, 0.5, 0.0);
  return ColorBox(box.low - widening * vec4f(0.0, 1.0, 1.0, 0.0), box.high + widening);
}

fn correctedHistory(past: Past, box: ColorBox, isCalm: bool, stride: f32) -> vec4f {
  let corrected = select(clampToBox(past.color, box), clipToBox(past.color, box), settings.clips != 0u);
  if (isCalm && past.state.trust > 0u && boxDistance(past.color, box) > 1.0) {
    if (isThinFeature(past.position, stride, corrected, past.color - corrected)) {
      return past.color;
    }
  }
  return corrected;
}

fn nextTrust(past: Past, around: Neighbourhood, isCalm: bool) -> u32 {
  let isConfirmed = past.state.weight == 0.0 || boxDistance(past.color, around.range) <= 1.0;
  return select(0u, select(max(past.state.trust, 1u) - 1u, FULL_TRUST, isConfirmed), isCalm);
}

// Rounding to the nearest would lose every step smaller than half an f16's last place, and stall a long mean.
fn roundAtRandomToF16(value: vec4f, pixel: vec2u) -> vec4f {
  let chance = hashPair(pixel.x | (pixel.y << 16u), frame.number) & 0x1fffu;
  return bitcast<vec4f>((bitcast<vec4u>(value) + chance) & vec4u(0xffffe000u));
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
  let isCalm = speed < CALM_SPEED;
  let isNoisy = settings.isNoisy != 0u;
  let isAtRest = settings.isStill != 0u;

  var history = past.color;
  // How far the lighting has moved away from the history, from 0 to 1.
  var change = 0.0;
  var steadying = 1.0;
  if (past.state.weight > 0.0 && around.count > 0.0 && !isAtRest) {
    let box = historyBox(around, past);
    let corrected = correctedHistory(past, box, isCalm, 1.0 / scale.x);
    history = select(past.color, corrected, settings.colorCorrection != 0u);
    change = saturate(2.0 * abs(past.color.x - corrected.x) / max(max(past.color.x, corrected.x), 1e-4));
    // Just before correction sets in, a smaller step keeps history from being pushed in and out of the box.
    let distance = boxDistance(past.color, box);
    steadying = select(1.0, 0.85, distance > 0.75 && distance <= 1.0 && !isCalm);
  }

  let unrest = max(saturate(speed / MOVING_SPEED), change);
  let haste = saturate((speed - MOVING_SPEED) / (FAST_SPEED - MOVING_SPEED));
  let usualWeight = mix(settings.minWeight, settings.maxWeight, unrest) * steadying;
  // Each fetch between texels blurs the history. In a clean image that costs more than a long history gains.
  let noisiness = f32(isNoisy) * saturate(past.state.deviation / max(history.x, 1e-4));
  let blur = select(0.5 * resamplingBlur(past.position) * (1.0 - noisiness), 0.0, isCalm);
  let frameWeight = select(mix(usualWeight, settings.fastWeight, max(haste, blur)), settings.restWeight, isAtRest);

  var current = sampleAt(nearest);
  let isInside = all(outputSize == frame.size) || all(abs(position - vec2f(nearest)) <= 0.5 * scale);
  let guessWeight = max(haste, GUESS_WEIGHT * max(unrest, f32(past.state.weight < 1.0)));
  var weight = 1.0;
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
  let keptWeight = min(past.state.weight, (1.0 / frameWeight - 1.0) * weightPerFrame);
  let reactive = reprojection.reactive * f32(around.count > 0.0);
  let blend = max(weight / max(keptWeight + weight, 1e-6), max(reactive, f32(settings.replacesHistory)));
  let color = blendToneMapped(history, current, blend, select(COMPRESSION, 0.0, isCalm));

  var variance = past.state.deviation * past.state.deviation;
  if (past.state.weight == 0.0) {
    // Space stands in for time. A clean image has no noise, but some of its contrast is aliasing.
    variance = select(0.1 * around.deviation.x * around.deviation.x, spatialNoise(nearest, around), isNoisy);
  } else {
    let rate = max(blend, weight / 32.0);
    variance = (1.0 - rate) * (variance + rate * (current.x - history.x) * (current.x - history.x));
  }
  let total = mix(keptWeight + weight, max(weight, GUESS_WEIGHT), reactive);
  let state = Accumulation(total, sqrt(variance) * (1.0 - reactive), nextTrust(past, around, isCalm));
  textureStore(accumulations, pixel, packAccumulation(state));
  textureStore(colors, pixel, roundAtRandomToF16(toStorableRange(fromYCoCg(color)), id.xy));

  let hadHistory = f32(past.state.weight > 0.0);
  let correction = length(history - past.color) / max(max(past.color.x, history.x), 1e-4);
  reportDiagnostics(pixel, (1.0 - blend) * hadHistory, 1.0 - hadHistory, saturate(correction), variance);
}
