#include "../../frame/metering.wgsl"

@group(0) @binding(0) var radiance: texture_2d<f32>;
@group(0) @binding(1) var<storage, read> metering: Metering;

// The perceptually uniform curve that Open Image Denoise's HDR networks were trained on: a line, a power and a
// logarithm, scaled so that the largest f16 gives 1.
const LINE_SLOPE = 1412.83765;
const LINE_END = 1.5794576e-6;
const POWER_GAIN = 1.64593172;
const POWER_EXPONENT = 0.431384981;
const POWER_OFFSET = -0.00294139609;
const POWER_END = 0.0322087631;
const LOG_GAIN = 0.192653254;
const LOG_SHIFT = 0.00626026094;
const LOG_OFFSET = 0.998620152;
const FULL_SCALE = LOG_GAIN * log(65504.0 + LOG_SHIFT) + LOG_OFFSET;

fn perceptualFromLinear(value: vec3f) -> vec3f {
  let power = POWER_GAIN * pow(max(value, vec3f(LINE_END)), vec3f(POWER_EXPONENT)) + POWER_OFFSET;
  let curved = select(LOG_GAIN * log(value + LOG_SHIFT) + LOG_OFFSET, power, value <= vec3f(POWER_END));
  return select(curved, LINE_SLOPE * value, value <= vec3f(LINE_END)) / FULL_SCALE;
}

fn linearFromPerceptual(perceptual: vec3f) -> vec3f {
  let value = FULL_SCALE * perceptual;
  let line = value / LINE_SLOPE;
  let power = pow((value - POWER_OFFSET) / POWER_GAIN, vec3f(1.0 / POWER_EXPONENT));
  let curved = select(exp((value - LOG_OFFSET) / LOG_GAIN) - LOG_SHIFT, power, power <= vec3f(POWER_END));
  return select(curved, line, line <= vec3f(LINE_END));
}
