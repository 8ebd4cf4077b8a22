#include "../../common/catmull-rom.wgsl"
#include "guides.wgsl"

@group(0) @binding(30) var previousColor: texture_2d<f32>;
@group(0) @binding(31) var previousState: texture_2d<f32>;
@group(0) @binding(32) var previousPast: texture_2d<u32>;

// Where a pixel's surface lay in the last frame: among the four texels from `corner` on.
struct Footprint {
  corner: vec2i,
  fraction: vec2f,
  hasHistory: bool,
}

fn footprintOf(pixel: vec2i, motion: vec4f) -> Footprint {
  let size = vec2f(frame.size);
  let previousSize = vec2f(frame.previousSize);
  let resize = select(previousSize / size, vec2f(1.0), frame.size == frame.previousSize);
  let unjittered = (vec2f(pixel) + 0.5 + frame.jitterPx - motion.xy * size) * resize;
  let isInside = all(unjittered >= vec2f(0.0)) && all(unjittered <= previousSize);
  if (frame.hasHistory == 0u || motion.z < 0.0 || !isInside) {
    return Footprint();
  }
  let position = unjittered - frame.previousJitterPx - 0.5;
  return Footprint(vec2i(floor(position)), position - floor(position), true);
}

fn previousTexel(texel: vec2i) -> vec2i {
  return clamp(texel, vec2i(0), vec2i(frame.previousSize) - 1);
}

fn warpColor(footprint: Footprint) -> vec4f {
  if (!footprint.hasHistory) {
    return UNKNOWN;
  }
  let across = catmullRomWeights(footprint.fraction.x);
  let down = catmullRomWeights(footprint.fraction.y);
  var sum = vec4f(0.0);
  var darkest = vec4f(LARGEST_F16);
  for (var y = 0; y < 4; y++) {
    for (var x = 0; x < 4; x++) {
      let color = textureLoad(previousColor, previousTexel(footprint.corner + vec2i(x - 1, y - 1)), 0);
      sum += across[x] * down[y] * color;
      darkest = min(darkest, color);
    }
  }
  // Negative lobes would ring a bright light with black.
  return clamp(sum, 0.75 * darkest, vec4f(vec3f(LARGEST_F16), 1.0));
}

struct Tap {
  texel: vec2i,
  weight: f32,
}

fn bilinearTap(footprint: Footprint, index: i32) -> Tap {
  let offset = vec2i(index & 1, index >> 1u);
  let weights = select(1.0 - footprint.fraction, footprint.fraction, offset == vec2i(1));
  return Tap(previousTexel(footprint.corner + offset), weights.x * weights.y);
}

// The state and the cues are warped again by each pass that needs them, which costs no more than storing them.
fn warpState(footprint: Footprint) -> vec4f {
  var state = vec4f(0.0);
  for (var i = 0; i < 4; i++) {
    let tap = bilinearTap(footprint, i);
    state += tap.weight * textureLoad(previousState, tap.texel, 0);
  }
  return select(vec4f(0.0), state, footprint.hasHistory);
}

// Whether there is history; how well its depth matches, 0 to 1; its samples; how much the albedo has changed.
fn warpCues(footprint: Footprint, motion: vec4f, greyAlbedo: f32) -> vec4f {
  if (!footprint.hasHistory) {
    return vec4f(0.0);
  }
  let expectedDepth = logViewDepth(motion.z);
  var past = vec2f(0.0);
  var depthError = 1e3;
  for (var i = 0; i < 4; i++) {
    let tap = bilinearTap(footprint, i);
    let stored = unpackPast(textureLoad(previousPast, tap.texel, 0));
    past += tap.weight * vec2f(stored.samples, stored.greyAlbedo);
    depthError = min(depthError, abs(logViewDepth(stored.depth) - expectedDepth));
  }
  return vec4f(1.0, exp(-12.0 * depthError), past.x, greyAlbedo - past.y);
}
