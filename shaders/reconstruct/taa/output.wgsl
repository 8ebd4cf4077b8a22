#include "accumulation.wgsl"
#include "output-grid.wgsl"
#include "radiance.wgsl"
#include "settings.wgsl"
#include "ycocg.wgsl"

// The last pass: smooths where history is short, and sharpens. Neither feeds back into the history.
@group(0) @binding(0) var colors: texture_2d<f32>;
@group(0) @binding(1) var accumulations: texture_2d<u32>;
@group(0) @binding(2) var output: texture_storage_2d<rgba32float, write>;

// History is short until it stands for this many samples.
const SHORT_HISTORY = 4.0;

const SIDE = 20;
var<workgroup> tileColors: array<vec4f, SIDE * SIDE>;
// The variance of the stored luma, and the weight behind it.
var<workgroup> tileErrors: array<vec2f, SIDE * SIDE>;

fn smoothingStrength(weight: f32, outputSize: vec2u) -> f32 {
  let shortness = saturate((SHORT_HISTORY - weight) / (SHORT_HISTORY - 1.0));
  if (settings.isNoisy == 0u) {
    return shortness * f32(all(outputSize == frame.size));
  }
  // Upscaling spreads the paths over more pixels, so the history of each stays short by comparison.
  let coverage = f32(frame.size.x * frame.size.y) / f32(outputSize.x * outputSize.y);
  return max(shortness, saturate(2.0 * (1.0 - coverage)));
}

// Lee's filter over a 5x5 tent: keeps the share of a pixel's contrast that its noise does not explain.
fn smoothed(centre: i32, strength: f32) -> vec4f {
  var sum = vec4f(0.0);
  // Weights, squared luma and noise.
  var moments = vec3f(0.0);
  for (var i = 0; i < 25; i++) {
    let offset = vec2i(i % 5, i / 5) - 2;
    let tap = centre + offset.y * SIDE + offset.x;
    let weight = f32((3 - abs(offset.x)) * (3 - abs(offset.y))) * f32(tileErrors[tap].y > 0.0);
    let luma = lumaOf(tileColors[tap]);
    sum += weight * tileColors[tap];
    moments += weight * vec3f(1.0, luma * luma, tileErrors[tap].x);
  }
  let total = max(moments.x, 1.0);
  let mean = sum / total;
  let noise = strength * moments.z / total;
  let signal = max(moments.y / total - lumaOf(mean) * lumaOf(mean) - noise, 0.0);
  // The pixel's own noise would be a closer estimate, but it rises with the pixel's luck, and energy would be lost.
  let share = select(1.0, noise / (signal + noise + 1e-20), tileErrors[centre].y > 0.0);
  return mix(tileColors[centre], mean, share);
}

// An unsharp mask that never leaves the range of the pixel and its four neighbours, so it cannot ring.
fn sharpened(color: vec4f, centre: i32) -> vec4f {
  let cross = array(
    tileColors[centre - 1], tileColors[centre + 1], tileColors[centre - SIDE], tileColors[centre + SIDE],
  );
  let low = min(color, min(min(cross[0], cross[1]), min(cross[2], cross[3])));
  let high = max(color, max(max(cross[0], cross[1]), max(cross[2], cross[3])));
  let mean = 0.25 * (cross[0] + cross[1] + cross[2] + cross[3]);
  return clamp(color + settings.sharpness * (color - mean), low, high);
}

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let outputSize = outputSizeOf(textureDimensions(colors));
  for (var i = i32(thread); i < SIDE * SIDE; i += 256) {
    let pixel = clamp(vec2i(id.xy - local.xy) - 2 + vec2i(i % SIDE, i / SIDE), vec2i(0), vec2i(outputSize) - 1);
    let state = unpackAccumulation(textureLoad(accumulations, pixel, 0));
    tileColors[i] = textureLoad(colors, pixel, 0);
    tileErrors[i] = vec2f(state.deviation * state.deviation / max(state.weight, 1.0), state.weight);
  }
  workgroupBarrier();
  if (any(id.xy >= outputSize)) {
    return;
  }
  let centre = (i32(local.y) + 2) * SIDE + i32(local.x) + 2;
  var color = tileColors[centre];
  let strength = smoothingStrength(tileErrors[centre].y, outputSize);
  if (strength > 0.0) {
    color = smoothed(centre, strength);
  }
  if (settings.sharpness > 0.0) {
    color = sharpened(color, centre);
  }
  textureStore(output, id.xy, withoutExposure(color));
}
