#include "geometry.wgsl"
#include "surface-key.wgsl"

// One thread looks at one block of the frame: at every pixel for rare values, and at its middle for the rest.
struct Probe {
  radiance: vec4f,
  albedo: vec4f,
  normal: vec4f,
  viewNormal: vec4f,
  // The view normal that the depth implies; 0 where the surface is not smooth.
  slopeNormal: vec4f,
  motionPx: vec2f,
  storedDepth: f32,
  isSurface: f32,
  count: f32,
  // These are over the whole block.
  samples: f32,
  brightest: f32,
  radianceNotFinite: f32,
  guidesNotFinite: f32,
  // How unlike its past the surface is, under each of `motionGuesses`.
  mismatches: array<f32, 21>,
}

struct Guesses {
  factors: array<vec4f, 21>,
}

@group(0) @binding(0) var<storage, read_write> probes: array<Probe>;
@group(0) @binding(1) var<uniform> motionGuesses: Guesses;
@group(0) @binding(2) var previousKeys: texture_2d<f32>;
@group(0) @binding(3) var hostAlbedo: texture_2d<f32>;
@group(0) @binding(4) var radiance: texture_2d<f32>;
@group(0) @binding(5) var counts: texture_2d<u32>;

fn inverseDepthAt(pixel: vec2i) -> f32 {
  return 1.0 / max(decodeDepth(textureLoad(motion, clampToFrame(pixel), 0).w), 1e-20);
}

// On a plane, inverse depth is linear in the image, and falls along the view normal's x and y.
fn slopeNormalAt(pixel: vec2i, viewNormal: vec3f) -> vec3f {
  // Far enough for the steps of an f16 depth not to matter.
  let reach = max(2, i32(frame.size.y / 128u));
  let before = vec2f(inverseDepthAt(pixel - vec2i(reach, 0)), inverseDepthAt(pixel + vec2i(0, reach)));
  let after = vec2f(inverseDepthAt(pixel + vec2i(reach, 0)), inverseDepthAt(pixel - vec2i(0, reach)));
  let middle = inverseDepthAt(pixel);
  let fall = (before - after) / middle;
  let isInside = isInFrame(pixel - reach) && isInFrame(pixel + reach);
  if (!isInside || length(fall) < 1e-4 || length((before + after) / middle - 2.0) > 0.3 * length(fall)) {
    return vec3f(0.0);
  }
  if (geometry.isPerspective == 0u) {
    // Without the lens only the direction of the lean is known.
    let lean = normalize(fall);
    return vec3f(lean * max(dot(lean, viewNormal.xy), 1e-3), abs(viewNormal.z));
  }
  let halfExtent = abs(vec2f(geometry.viewFromClip[0].x, geometry.viewFromClip[1].y));
  let slope = fall * vec2f(frame.size) / (4.0 * f32(reach) * halfExtent);
  return normalize(vec3f(slope, 1.0 + dot(slope, ndcOf(vec2u(pixel)) * halfExtent)));
}

fn mismatch(pixel: vec2u, key: vec4f, shiftPx: vec2f) -> f32 {
  let past = vec2i(floor(clamp(vec2f(pixel) + 0.5 - shiftPx, vec2f(-1.0), vec2f(frame.size))));
  // A guess that leaves the frame explains as much as no motion does.
  let known = textureLoad(previousKeys, select(vec2i(pixel), past, isInFrame(past)), 0);
  return min(dot(abs(key - known), vec4f(1.0)), 0.5);
}

fn scanBlock(start: vec2u, end: vec2u) -> Probe {
  var probe = Probe();
  for (var y = start.y; y < end.y; y++) {
    for (var x = start.x; x < end.x; x++) {
      let pixel = vec2u(x, y);
      let color = textureLoad(radiance, pixel, 0);
      let count = f32(textureLoad(counts, pixel, 0).x);
      let areGuidesFinite = all(areFinite(textureLoad(hostAlbedo, pixel, 0)).rgb)
        && all(areFinite(textureLoad(normal, pixel, 0)).xyz) && all(areFinite(loadOptional(hostMotion, pixel)).xy);
      let lit = finiteOrZero(color).rgb;
      probe.samples += count;
      probe.brightest = max(probe.brightest, max(lit.r, max(lit.g, lit.b)));
      probe.radianceNotFinite += f32(count > 0.0 && !all(areFinite(color)));
      probe.guidesNotFinite += f32(!areGuidesFinite);
    }
  }
  return probe;
}

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(num_workgroups) blocks: vec3u) {
  let start = block.xy * frame.size / blocks.xy;
  let end = (block.xy + 1u) * frame.size / blocks.xy;
  let pixel = (start + end - 1u) / 2u;
  let converted = finiteOrZero(textureLoad(motion, pixel, 0));
  var probe = scanBlock(start, end);
  probe.radiance = finiteOrZero(textureLoad(radiance, pixel, 0));
  probe.albedo = finiteOrZero(textureLoad(hostAlbedo, pixel, 0));
  probe.normal = finiteOrZero(textureLoad(normal, pixel, 0));
  probe.viewNormal = frame.viewFromWorld * vec4f(probe.normal.xyz, 0.0);
  probe.slopeNormal = vec4f(slopeNormalAt(vec2i(pixel), probe.viewNormal.xyz), 0.0);
  probe.motionPx = converted.xy * vec2f(frame.size);
  probe.storedDepth = storedDepth(pixel);
  probe.isSurface = f32(converted.w < BACKGROUND_DEPTH);
  probe.count = f32(textureLoad(counts, pixel, 0).x);
  if (frame.hasHistory != 0u && converted.z >= 0.0) {
    let key = surfaceKey(pixel, converted.z);
    for (var i = 0; i < 21; i++) {
      probe.mismatches[i] = mismatch(pixel, key, probe.motionPx * motionGuesses.factors[i].xy);
    }
  }
  probes[block.y * blocks.x + block.x] = probe;
}
