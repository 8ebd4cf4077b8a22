#include "../../common/catmull-rom.wgsl"
#include "guides.wgsl"

@group(0) @binding(30) var previousColor: texture_2d<f32>;
@group(0) @binding(31) var previousState: texture_2d<f32>;
@group(0) @binding(32) var previousPast: texture_2d<u32>;

struct Warped {
  color: vec4f,
  state: vec4f,
  // Whether there is history; how well its depth matches, 0 to 1; its samples; how much the albedo has changed.
  cues: vec4f,
}

fn previousTexel(texel: vec2i) -> vec2i {
  return clamp(texel, vec2i(0), vec2i(frame.previousSize) - 1);
}

fn warpColor(corner: vec2i, fraction: vec2f) -> vec4f {
  let across = catmullRomWeights(fraction.x);
  let down = catmullRomWeights(fraction.y);
  var sum = vec4f(0.0);
  var darkest = vec4f(LARGEST_F16);
  for (var y = 0; y < 4; y++) {
    for (var x = 0; x < 4; x++) {
      let color = textureLoad(previousColor, previousTexel(corner + vec2i(x - 1, y - 1)), 0);
      sum += across[x] * down[y] * color;
      darkest = min(darkest, color);
    }
  }
  // Negative lobes would ring a bright light with black.
  return clamp(sum, 0.75 * darkest, vec4f(vec3f(LARGEST_F16), 1.0));
}

fn warpHistory(pixel: vec2i, motion: vec4f, greyAlbedo: f32) -> Warped {
  let size = vec2f(frame.size);
  let previousSize = vec2f(frame.previousSize);
  let resize = select(previousSize / size, vec2f(1.0), frame.size == frame.previousSize);
  let unjittered = (vec2f(pixel) + 0.5 + frame.jitterPx - motion.xy * size) * resize;
  let isInside = all(unjittered >= vec2f(0.0)) && all(unjittered <= previousSize);
  if (frame.hasHistory == 0u || motion.z < 0.0 || !isInside) {
    return Warped(UNKNOWN, vec4f(0.0), vec4f(0.0));
  }
  let position = unjittered - frame.previousJitterPx - 0.5;
  let corner = vec2i(floor(position));
  let fraction = position - floor(position);
  let expectedDepth = logViewDepth(motion.z);
  var state = vec4f(0.0);
  var past = vec2f(0.0);
  var depthError = 1e3;
  for (var tap = 0; tap < 4; tap++) {
    let offset = vec2i(tap & 1, tap >> 1u);
    let texel = previousTexel(corner + offset);
    let weights = select(1.0 - fraction, fraction, offset == vec2i(1));
    let stored = unpackPast(textureLoad(previousPast, texel, 0));
    state += weights.x * weights.y * textureLoad(previousState, texel, 0);
    past += weights.x * weights.y * vec2f(stored.samples, stored.greyAlbedo);
    depthError = min(depthError, abs(logViewDepth(stored.depth) - expectedDepth));
  }
  return Warped(warpColor(corner, fraction), state, vec4f(1.0, exp(-12.0 * depthError), past.x, greyAlbedo - past.y));
}
