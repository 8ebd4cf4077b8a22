#include "../lights/pane.wgsl"
#include "cover.wgsl"
#include "pool.wgsl"

// Changing rays stalls the whole wave, so it is done only this often.
const STEPS_BETWEEN_CHANGES = 4u;

// The ray that this thread is tracing.
struct PoolRay {
  // NO_INDEX before the first.
  column: u32,
  isShadow: bool,
  // Of a shadow ray: its sample's slot, and CROSSES_PANES.
  owner: u32,
}

// A ray as the pool holds it.
struct StoredRay {
  column: u32,
  isShadow: bool,
  origin: vec4u,
  direction: vec4u,
}

var<private> poolRay: PoolRay;
var<workgroup> raysTaken: atomic<u32>;

fn rowOfRay(row: u32, isShadow: bool) -> u32 {
  return row + select(0u, SHADOW_ROWS, isShadow);
}

fn passesAlphaTest(point: TrianglePoint) -> bool {
  let coverage = stoppingChance(point);
  if (poolRay.isShadow && (poolRay.owner & CROSSES_PANES) != 0u && isPane(point)) {
    let tint = mix(vec3f(1.0), paneTransmittance(point, normalize(search.ray.direction)), coverage);
    storeFloats(SHADOW_LIGHT_ROW, poolRay.column, loadFloats(SHADOW_LIGHT_ROW, poolRay.column) * vec4f(tint, 1.0));
    return false;
  }
  if (coverage == 0.0 || coverage == 1.0) {
    return coverage == 1.0;
  }
  // Each surface that a ray crosses gets a dimension of its own, so that layers stop it independently.
  let identity = slots[poolCell(rowOfRay(IDENTITY_ROW, poolRay.isShadow), poolRay.column)];
  let dimension = hashPair(point.object + (identity.z << 24u), point.triangle);
  return random1(Sequence(identity.x, identity.y), dimension) < coverage;
}

// The paths' rays come first, as they are the longer.
fn loadRay(place: u32, paths: u32) -> StoredRay {
  let isShadow = place >= paths;
  let column = select(place, place - paths, isShadow);
  let origin = slots[poolCell(rowOfRay(ORIGIN_ROW, isShadow), column)];
  return StoredRay(column, isShadow, origin, slots[poolCell(rowOfRay(DIRECTION_ROW, isShadow), column)]);
}

fn beginRay(stored: StoredRay) {
  poolRay = PoolRay(stored.column, stored.isShadow, stored.origin.w);
  let tMax = select(FAR, bitcast<f32>(stored.direction.w), stored.isShadow);
  let ray = Ray(bitcast<vec3f>(stored.origin.xyz), bitcast<vec3f>(stored.direction.xyz), tMax);
  beginSearch(ray, select(stored.direction.w & 3u, ANY_HIT, stored.isShadow));
}

fn endRay() {
  let nearest = search.nearest;
  if (!poolRay.isShadow) {
    let distances = bitcast<vec2u>(vec2f(nearest.t, distanceToCover(search.ray.direction, nearest, search.culled)));
    slots[poolCell(HIT_ROW, poolRay.column)] = vec4u(distances.x, nearest.triangle, nearest.instance, distances.y);
  } else if (nearest.triangle == NO_INDEX) {
    addToResult(poolRay.owner & ~CROSSES_PANES, loadFloats(SHADOW_LIGHT_ROW, poolRay.column));
  }
}

// Rays differ widely in length, so a thread whose ray has ended takes another without waiting for its neighbours.
fn tracePool(paths: u32, shadows: u32) {
  // Set in full, so that none of it takes registers during shading.
  search = Search();
  poolRay = PoolRay(NO_INDEX, false, 0u);
  loop {
    if (!isSearching()) {
      let place = atomicAdd(&raysTaken, 1u);
      // Asked for first, so that the waits for its memory and for the last ray's overlap.
      let next = loadRay(min(place, paths + shadows - 1u), paths);
      if (poolRay.column != NO_INDEX) {
        endRay();
      }
      if (place >= paths + shadows) {
        break;
      }
      beginRay(next);
    }
    for (var i = 0u; i < STEPS_BETWEEN_CHANGES; i++) {
      if (isSearching()) {
        stepSearch();
      }
    }
  }
}
