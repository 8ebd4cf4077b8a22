#include "guides.wgsl"
#include "octahedral.wgsl"
#include "radiance.wgsl"
#include "reprojection.wgsl"
#include "settings.wgsl"
#include "rejection.wgsl"
#include "ycocg.wgsl"

// The first pass, at render size: cleans the samples, dilates motion, and tests surfaces against last frame's.
@group(0) @binding(0) var color: texture_2d<f32>;
@group(0) @binding(1) var counts: texture_2d<u32>;
@group(0) @binding(2) var reactive: texture_2d<f32>;
@group(0) @binding(3) var previousSurfaces: texture_2d<u32>;
@group(0) @binding(4) var surfaces: texture_storage_2d<r32uint, write>;
@group(0) @binding(5) var samples: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var reprojections: texture_storage_2d<rg32uint, write>;

// A firefly is brighter than this, exposed, and this many times brighter than all its neighbours.
const FIREFLY_LUMA = 2.0;
const FIREFLY_RATIO = 4.0;
// Loose, because jitter moves a sample across a normal map, and the stored normal is coarse.
const MIN_NORMAL_COSINE = 0.5;

const SIDE = 18;

struct TileEntry {
  // -1 if unknown or outside the frame.
  luma: f32,
  encodedDepth: f32,
  reactive: f32,
  motionUv: vec2f,
}

var<workgroup> tile: array<TileEntry, SIDE * SIDE>;

fn sampleAt(pixel: vec2i) -> vec4f {
  var count = 1u;
  if (settings.hasCounts != 0u) {
    count = textureLoad(counts, pixel, 0).x;
  }
  return exposedSample(textureLoad(color, pixel, 0), count);
}

fn tileEntry(position: vec2i) -> TileEntry {
  let pixel = clampToFrame(position);
  let sample = sampleAt(pixel);
  let mask = finiteOrZero(textureLoad(reactive, withinTexture(pixel, textureDimensions(reactive)), 0));
  let luma = select(-1.0, lumaOf(sample), isKnown(sample) && isInFrame(position));
  let guide = motionAt(pixel);
  return TileEntry(luma, guide.w, saturate(dot(mask, settings.reactiveChannel)), guide.xy);
}

// Ids that differ by a multiple of 251 pass for each other; depth and normal still tell them apart.
fn shortId(pixel: vec2i) -> u32 {
  return objectIdAt(pixel) % 251u;
}

// From the top: 16 bits of the view depth's f32, 8 of id, 8 of normal.
fn packSurface(pixel: vec2i, encodedDepth: f32) -> u32 {
  let depth = ((bitcast<u32>(decodeDepth(max(encodedDepth, 0.0))) + 0x4000u) << 1u) & 0xffff0000u;
  return depth | (shortId(pixel) << 8u) | packDirection(normalAt(pixel), 4u);
}

fn isAmong(pixel: vec2i, stored: vec4u, isAtDepth: vec4<bool>) -> bool {
  let id = shortId(pixel);
  let direction = normalAt(pixel);
  var found = false;
  for (var i = 0; i < 4; i++) {
    let isFacing = dot(direction, unpackDirection(stored[i], 4u)) > MIN_NORMAL_COSINE;
    found |= isAtDepth[i] & (((stored[i] >> 8u) & 0xffu) == id) & isFacing;
  }
  return found;
}

// Jitter makes a pixel at an edge show either side, so the nearest and farthest surfaces of 3x3 stand in for its own.
// Their depths also span the slope of a surface seen at a grazing angle.
fn wasVisible(pixel: vec2i, nearest: vec2i, farthest: vec2i, dilated: vec4f) -> bool {
  let expected = vec3f(motionAt(pixel).z, dilated.z, motionAt(farthest).z);
  if (frame.hasHistory == 0u || min(expected.x, expected.y) < 0.0) {
    return false;
  }
  if (settings.isStill != 0u) {
    return true;
  }
  let near = decodeDepth(min(expected.x, expected.y));
  let far = decodeDepth(max(expected.x, max(expected.y, expected.z)));
  let uv = saturate((vec2f(pixel) + 0.5 + frame.jitterPx) / vec2f(frame.size) - dilated.xy);
  let corner = vec2i(floor(uv * vec2f(frame.previousSize) - frame.previousJitterPx - 0.5 + 1e-3));
  var stored: vec4u;
  var isAtDepth: vec4<bool>;
  for (var i = 0; i < 4; i++) {
    let tap = clamp(corner + vec2i(i & 1, i >> 1u), vec2i(0), vec2i(frame.previousSize) - 1);
    stored[i] = textureLoad(previousSurfaces, tap, 0).x;
    isAtDepth[i] = depthMatches(bitcast<f32>((stored[i] & 0xffff0000u) >> 1u), near, far, settings.depthTolerance);
  }
  return isAmong(pixel, stored, isAtDepth) || isAmong(nearest, stored, isAtDepth)
    || isAmong(farthest, stored, isAtDepth);
}

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  let pixel = vec2i(id.xy);
  for (var i = i32(thread); i < SIDE * SIDE; i += 256) {
    tile[i] = tileEntry(pixel - vec2i(local.xy) - 1 + vec2i(i % SIDE, i / SIDE));
  }
  workgroupBarrier();
  if (!isInFrame(pixel)) {
    return;
  }
  let centre = (i32(local.y) + 1) * SIDE + i32(local.x) + 1;
  let own = tile[centre];
  var brightest = -1.0;
  var reactiveFactor = own.reactive;
  var depthRange = vec2f(own.encodedDepth);
  var motionSpread = vec2f(0.0);
  var nearest = pixel;
  var farthest = pixel;
  for (var i = 0; i < 9; i++) {
    let offset = vec2i(i % 3, i / 3) - 1;
    let entry = tile[centre + offset.y * SIDE + offset.x];
    brightest = max(brightest, select(entry.luma, -1.0, i == 4));
    reactiveFactor = max(reactiveFactor, entry.reactive);
    motionSpread = max(motionSpread, abs(entry.motionUv - own.motionUv));
    nearest = select(nearest, pixel + offset, entry.encodedDepth < depthRange.x);
    farthest = select(farthest, pixel + offset, entry.encodedDepth > depthRange.y);
    depthRange = vec2f(min(depthRange.x, entry.encodedDepth), max(depthRange.y, entry.encodedDepth));
  }
  nearest = clampToFrame(nearest);
  let dilated = motionAt(nearest);
  let isDisoccluded = !wasVisible(pixel, nearest, clampToFrame(farthest), dilated);
  let size = vec2f(frame.size);
  let isAtMovingEdge = length(motionSpread * size) > 0.1 + 0.5 * length(dilated.xy * size);
  let gain = select(1.0, max(own.luma / max(FIREFLY_RATIO * brightest, FIREFLY_LUMA), 1.0), brightest >= 0.0);
  let sample = sampleAt(pixel);
  textureStore(samples, pixel, roundToF16(vec4f(sample.rgb / gain, sample.a)));
  let reprojection = Reprojection(dilated.xy, reactiveFactor, isDisoccluded, isAtMovingEdge, gain);
  textureStore(reprojections, pixel, packReprojection(reprojection));
  textureStore(surfaces, pixel, vec4u(packSurface(pixel, own.encodedDepth)));
}
