#include "../../common/catmull-rom.wgsl"
#include "output-grid.wgsl"
#include "radiance.wgsl"
#include "ycocg.wgsl"

@group(0) @binding(10) var previousColors: texture_2d<f32>;
@group(0) @binding(11) var bilinear: sampler;

fn historySize() -> vec2f {
  return vec2f(select(frame.previousSize, textureDimensions(previousColors), UPSCALES));
}

// `position` is in texels. Past `historySize` the texture holds older frames, so the sampler's own clamp is no use.
fn historyTap(position: vec2f) -> vec4f {
  let uv = clamp(position, vec2f(0.5), historySize() - 0.5) / vec2f(textureDimensions(previousColors));
  return textureSampleLevel(previousColors, bilinear, uv, 0.0);
}

// Catmull-Rom from five bilinear taps: the middle two weights of each axis share one, and the corners are left out.
fn historyCatmullRom(position: vec2f) -> vec4f {
  let base = floor(position - 0.5) + 0.5;
  let x = catmullRomWeights(position.x - base.x);
  let y = catmullRomWeights(position.y - base.y);
  let inner = vec2f(x[1] + x[2], y[1] + y[2]);
  let middle = base + vec2f(x[2], y[2]) / inner;
  let arms = vec4f(x.xw * inner.y, y.xw * inner.x);
  let sum = historyTap(middle) * (inner.x * inner.y)
    + historyTap(vec2f(base.x - 1.0, middle.y)) * arms[0] + historyTap(vec2f(base.x + 2.0, middle.y)) * arms[1]
    + historyTap(vec2f(middle.x, base.y - 1.0)) * arms[2] + historyTap(vec2f(middle.x, base.y + 2.0)) * arms[3];
  return sum / (inner.x * inner.y + dot(arms, vec4f(1.0)));
}

// A fetched colour in this frame's exposure, as YCoCg, without the filter's negative lobes.
fn workingHistory(fetched: vec4f) -> vec4f {
  return toYCoCg(toStorableRange(vec4f(fetched.rgb * exposureChange(), fetched.a)));
}

// Whether the `excess` that correction would take from history is a ridge: absent on both sides, along either axis.
// A line that this frame's samples missed is one. A light that went out or a shadow that moved is not.
fn isThinFeature(position: vec2f, stride: f32, corrected: vec4f, excess: vec4f) -> bool {
  var isClear = vec4(false);
  for (var i = 0; i < 8; i++) {
    let side = i & 3;
    let distance = stride * f32(1 + (i >> 2u)) * f32(2 * (side & 1) - 1);
    let tap = workingHistory(historyTap(position + select(vec2f(distance, 0.0), vec2f(0.0, distance), side > 1)));
    isClear[side] = isClear[side] || dot(tap - corrected, excess) < 0.25 * dot(excess, excess);
  }
  return all(isClear.xy) || all(isClear.zw);
}
