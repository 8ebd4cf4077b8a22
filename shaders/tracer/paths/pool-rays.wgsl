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

var<private> poolRay: PoolRay;
var<workgroup> raysTaken: atomic<u32>;

fn rowOfRay(row: u32) -> u32 {
  return row + select(0u, SHADOW_ROWS, poolRay.isShadow);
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
  let identity = slots[poolCell(rowOfRay(IDENTITY_ROW), poolRay.column)];
  let dimension = hashPair(point.object + (identity.z << 24u), point.triangle);
  return random1(Sequence(identity.x, identity.y), dimension) < coverage;
}

fn beginRay(column: u32, isShadow: bool) {
  poolRay = PoolRay(column, isShadow, 0u);
  let origin = slots[poolCell(rowOfRay(ORIGIN_ROW), column)];
  let direction = slots[poolCell(rowOfRay(DIRECTION_ROW), column)];
  poolRay.owner = origin.w;
  let tMax = select(FAR, bitcast<f32>(direction.w), isShadow);
  let ray = Ray(bitcast<vec3f>(origin.xyz), bitcast<vec3f>(direction.xyz), tMax);
  beginSearch(ray, select(direction.w & 3u, ANY_HIT, isShadow));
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
      if (poolRay.column != NO_INDEX) {
        endRay();
      }
      let place = atomicAdd(&raysTaken, 1u);
      if (place >= paths + shadows) {
        break;
      }
      beginRay(select(place, place - paths, place >= paths), place >= paths);
    }
    for (var i = 0u; i < STEPS_BETWEEN_CHANGES; i++) {
      if (isSearching()) {
        stepSearch();
      }
    }
  }
}
