#include "../../common/catmull-rom.wgsl"
#include "correction.wgsl"
#include "output-grid.wgsl"
#include "radiance.wgsl"
#include "ycocg.wgsl"

@group(0) @binding(20) var samples: texture_2d<f32>;

// The known samples of 3x3, in YCoCg.
struct Neighbourhood {
  count: f32,
  mean: vec4f,
  deviation: vec4f,
  range: ColorBox,
}

fn sampleAt(pixel: vec2i) -> vec4f {
  return toYCoCg(textureLoad(samples, clampToFrame(pixel), 0));
}

fn neighbourhoodOf(pixel: vec2i) -> Neighbourhood {
  var count = 0.0;
  var sum = vec4f(0.0);
  var squares = vec4f(0.0);
  var range = ColorBox(vec4f(LARGEST_F16), vec4f(-LARGEST_F16));
  for (var i = 0; i < 9; i++) {
    let sample = sampleAt(pixel + vec2i(i % 3, i / 3) - 1);
    if (isKnown(sample)) {
      count += 1.0;
      sum += sample;
      squares += sample * sample;
      range = ColorBox(min(range.low, sample), max(range.high, sample));
    }
  }
  if (count == 0.0) {
    return Neighbourhood();
  }
  let mean = clampToBox(sum / count, range);
  return Neighbourhood(count, mean, sqrt(max(squares / count - mean * mean, vec4f(0.0))), range);
}

fn knownSampleAt(pixel: vec2i, around: Neighbourhood) -> vec4f {
  let sample = sampleAt(pixel);
  return select(around.mean, sample, isKnown(sample));
}

// The variance of luma that is noise. An edge or a line is smooth along some direction, so it does not count.
fn spatialNoise(pixel: vec2i, around: Neighbourhood) -> f32 {
  let centre = knownSampleAt(pixel, around).x;
  var least = LARGEST_F16;
  for (var i = 0; i < 4; i++) {
    let step = axisOf(i);
    let between = 0.5 * (knownSampleAt(pixel + step, around).x + knownSampleAt(pixel - step, around).x);
    least = min(least, abs(centre - between));
  }
  // The least of four understates it.
  return 2.0 * least * least;
}

// This frame between its samples: 16-tap Catmull-Rom, kept from ringing by the range of the neighbourhood.
fn interpolatedSample(position: vec2f, around: Neighbourhood) -> vec4f {
  let base = floor(position);
  let x = catmullRomWeights(position.x - base.x);
  let y = catmullRomWeights(position.y - base.y);
  var sum = vec4f(0.0);
  for (var i = 0; i < 16; i++) {
    sum += knownSampleAt(vec2i(base) + vec2i(i & 3, i >> 2u) - 1, around) * (x[i & 3] * y[i >> 2u]);
  }
  return clampToBox(sum, around.range);
}
