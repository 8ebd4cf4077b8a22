#include "../../common/catmull-rom.wgsl"
#include "output-grid.wgsl"
#include "radiance.wgsl"
#include "rejection.wgsl"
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

// 0 on a texel's centre, and 1 half-way to the next along either axis.
fn resamplingBlur(position: vec2f) -> f32 {
  let t = fract(position - 0.5);
  return 4.0 * max(t.x * (1.0 - t.x), t.y * (1.0 - t.y));
}

// A fetched colour in this frame's exposure, as YCoCg, without the filter's negative lobes.
fn workingHistory(fetched: vec4f) -> vec4f {
  return toYCoCg(toStorableRange(vec4f(fetched.rgb * exposureChange(), fetched.a)));
}

// Whether history, one or two steps away, has less than a quarter of the `excess` over `corrected`.
fn fallsOff(position: vec2f, step: vec2f, corrected: vec4f, excess: vec4f) -> bool {
  let near = dot(workingHistory(historyTap(position + step)) - corrected, excess);
  let far = dot(workingHistory(historyTap(position + 2.0 * step)) - corrected, excess);
  return min(near, far) < 0.25 * dot(excess, excess);
}

// Whether the `excess` that correction would take from history is a ridge: absent on two opposite sides. A line that
// this frame's samples missed is one. A light that went out or a shadow that moved is not.
fn isThinFeature(position: vec2f, stride: f32, corrected: vec4f, excess: vec4f) -> bool {
  for (var i = 0; i < 4; i++) {
    let step = stride * vec2f(axisOf(i));
    // At the border one side has to do.
    let ahead = select(-step, step, isInHistory(position + 2.0 * step, historySize()));
    let behind = select(step, -step, isInHistory(position - 2.0 * step, historySize()));
    if (fallsOff(position, ahead, corrected, excess) && fallsOff(position, behind, corrected, excess)) {
      return true;
    }
  }
  return false;
}
