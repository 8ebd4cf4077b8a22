#include "../passage.wgsl"
#include "escape.wgsl"
#include "queues.wgsl"
#include "scatter.wgsl"

const THREADS = 64u;
const APPENDS_DIRECTLY = false;

// A path's flags. The bits above hold 1 + its medium.
const HAS_TURNED_BACK = 1u;
const IS_MONOCHROME = 2u;
const IS_TRANSLUCENT = 4u;
const MEDIUM_SHIFT = 3u;

// The workgroup's paths that go on in the low half, and its shadow rays in the high half.
var<workgroup> added: atomic<u32>;
var<workgroup> firstPlaces: vec2u;

fn loadPath(slot: u32) -> Hit {
  let origin = loadFloats(ORIGIN_ROW, slot);
  let direction = loadFloats(DIRECTION_ROW, slot);
  let words = slots[cellAt(SEQUENCE_ROW, slot)];
  let hit = slots[cellAt(HIT_ROW, slot)];
  var throughput = vec4f(1.0, 1.0, 1.0, cameraCone().spread);
  if (thisRound.index > 0u) {
    throughput = loadFloats(THROUGHPUT_ROW, slot);
  }
  let minCosine = select(OPAQUE_MIN_COSINE, 1.0, (words.w & IS_TRANSLUCENT) != 0u);
  path.sequence = Sequence(words.x, words.y);
  path.pixel = vec2u(hit.w & 0xffffu, hit.w >> 16u);
  path.step = 2u * thisRound.index;
  path.throughput = throughput.rgb;
  path.receiver = Receiver(origin.xyz, unpackDirection(words.z), minCosine);
  path.direction = direction.xyz;
  path.lightOdds = origin.w;
  path.cone = RayCone(direction.w, throughput.w);
  path.medium = (words.w >> MEDIUM_SHIFT) - 1u;
  path.hasTurnedBack = (words.w & HAS_TURNED_BACK) != 0u;
  if (HAS_DISPERSION) {
    beginPathSpectrum(random1(path.sequence, SPECTRUM_DIMENSION));
    isPathMonochrome = (words.w & IS_MONOCHROME) != 0u;
  }
  return hitOf(Ray(origin.xyz, direction.xyz, FAR), Nearest(bitcast<f32>(hit.x), hit.y, hit.z));
}

fn storePath(slot: u32) {
  let flags = select(0u, HAS_TURNED_BACK, path.hasTurnedBack)
    | select(0u, IS_MONOCHROME, isPathMonochrome)
    | select(0u, IS_TRANSLUCENT, path.receiver.minCosine == 1.0)
    | ((path.medium + 1u) << MEDIUM_SHIFT);
  let normal = packDirection(path.receiver.normal);
  storeFloats(ORIGIN_ROW, slot, vec4f(path.receiver.position, path.lightOdds));
  storeFloats(DIRECTION_ROW, slot, vec4f(path.direction, path.cone.width));
  storeFloats(THROUGHPUT_ROW, slot, vec4f(path.throughput, path.cone.spread));
  slots[cellAt(SEQUENCE_ROW, slot)] = vec4u(path.sequence.seed, path.sequence.reversedIndex, normal, flags);
}

// Where the thread's path and shadow ray go in the next round's queues. The order varies, and no result depends on it.
fn takePlaces(thread: u32, adds: vec2<bool>) -> vec2u {
  let counts = &queues.counts[thisRound.index + 1u];
  if (APPENDS_DIRECTLY) {
    var places = vec2u();
    if (adds.x) { places.x = atomicAdd(&(*counts).paths, 1u); }
    if (adds.y) { places.y = atomicAdd(&(*counts).shadows, 1u); }
    return places;
  }
  let before = atomicAdd(&added, u32(adds.x) | (u32(adds.y) << 16u));
  workgroupBarrier();
  if (thread == 0u) {
    let total = atomicLoad(&added);
    if (total != 0u) {
      firstPlaces = vec2u(atomicAdd(&(*counts).paths, total & 0xffffu), atomicAdd(&(*counts).shadows, total >> 16u));
    }
  }
  workgroupBarrier();
  return firstPlaces + vec2u(before & 0xffffu, before >> 16u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  var slot = id.x;
  var shadow = Ray();
  var goesOn = false;
  if (id.x < atomicLoad(&queues.counts[thisRound.index].paths)) {
    if (thisRound.index > 0u) {
      slot = queuedPath(thisRound.index, id.x);
    }
    let hit = loadPath(slot);
    if (isHit(hit)) {
      shadow = scatter(hit);
    } else {
      shadow = escape();
      path.sum = select(path.pending, vec4f(0.0), shadow.tMax > 0.0);
    }
    if (any(bitcast<vec4u>(path.sum) != vec4u())) {
      addToResult(slot, path.sum);
    }
    goesOn = maxComponent(path.throughput) > 0.0;
    if (goesOn) {
      storePath(slot);
    }
  }
  let castsShadow = shadow.tMax > 0.0;
  let places = takePlaces(thread, vec2(goesOn, castsShadow));
  if (goesOn) {
    queues.paths[cellAt(~thisRound.index & 1u, places.x)] = slot;
  }
  if (castsShadow) {
    let owner = slot | select(0u, CROSSES_PANES, path.crossesPanes);
    slots[cellAt(SHADOW_ORIGIN_ROW, places.y)] = vec4u(bitcast<vec3u>(shadow.origin), owner);
    storeFloats(SHADOW_DIRECTION_ROW, places.y, vec4f(shadow.direction, shadow.tMax));
    storeFloats(SHADOW_LIGHT_ROW, places.y, path.pending);
  }
}
