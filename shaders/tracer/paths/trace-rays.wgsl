#include "../geometry/traverse.wgsl"
#include "../lights/pane.wgsl"
#include "../lights/punctual-list.wgsl"
#include "path-random.wgsl"
#include "queues.wgsl"

// Traces a round's rays: those to the next vertices, then the shadow rays of the last ones. Rays differ widely in
// length, so a thread whose ray has ended takes another without waiting for its neighbours.

const THREADS = 128u;
// Changing rays stalls the whole wave, so it is done only this often.
const STEPS_BETWEEN_CHANGES = 4u;
const SHARES_GLOBALLY = true;
const MAX_RAYS_PER_THREAD = 64u;

var<workgroup> taken: atomic<u32>;

// A path's slot or a shadow ray's column, or NO_INDEX before the first ray.
var<private> column = NO_INDEX;
var<private> isShadowRay: bool;
var<private> shadowOwner: u32;

fn passesAlphaTest(point: TrianglePoint) -> bool {
  let coverage = stoppingChance(point);
  if (isShadowRay && (shadowOwner & CROSSES_PANES) != 0u && isPane(point)) {
    let tint = mix(vec3f(1.0), paneTransmittance(point, normalize(search.ray.direction)), coverage);
    storeFloats(SHADOW_LIGHT_ROW, column, loadFloats(SHADOW_LIGHT_ROW, column) * vec4f(tint, 1.0));
    return false;
  }
  if (coverage == 0.0 || coverage == 1.0) {
    return coverage == 1.0;
  }
  let sequence = loadSequence(select(column, shadowOwner & ~CROSSES_PANES, isShadowRay));
  return isStoppedBy(point, coverage, sequence, 2u * thisRound.index - u32(isShadowRay));
}

fn beginRay(place: u32, paths: u32) {
  isShadowRay = place >= paths;
  column = place - paths;
  if (!isShadowRay) {
    column = queuedPath(thisRound.index, place);
  }
  let origin = slots[cellAt(select(ORIGIN_ROW, SHADOW_ORIGIN_ROW, isShadowRay), column)];
  let direction = loadFloats(select(DIRECTION_ROW, SHADOW_DIRECTION_ROW, isShadowRay), column);
  shadowOwner = origin.w;
  let onlySkyMatters = thisRound.index == request.bounces && lightCounts.emissiveObjects == 0u && !HAS_UNLIT;
  let ray = Ray(bitcast<vec3f>(origin.xyz), direction.xyz, select(FAR, direction.w, isShadowRay));
  beginSearch(ray, select(CLOSEST_HIT, ANY_HIT, isShadowRay || onlySkyMatters));
}

fn endRay() {
  let nearest = search.nearest;
  if (!isShadowRay) {
    let at = cellAt(HIT_ROW, column);
    slots[at].x = bitcast<u32>(nearest.t);
    slots[at].y = nearest.triangle;
    if (hasInstances) {
      slots[at].z = nearest.instance;
    }
  } else if (nearest.triangle == NO_INDEX) {
    addToResult(shadowOwner & ~CROSSES_PANES, loadFloats(SHADOW_LIGHT_ROW, column));
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let counts = &queues.counts[thisRound.index];
  let paths = atomicLoad(&(*counts).paths);
  let rays = paths + atomicLoad(&(*counts).shadows);
  var traced = 0u;
  loop {
    if (!isSearching()) {
      if (column != NO_INDEX) {
        endRay();
      }
      var place: u32;
      if (SHARES_GLOBALLY) {
        if (traced == MAX_RAYS_PER_THREAD) { break; }
        traced++;
        place = atomicAdd(&(*counts).taken, 1u);
      } else {
        let turn = atomicAdd(&taken, 1u);
        place = (turn / THREADS * workgroups.x + workgroup.x) * THREADS + turn % THREADS;
      }
      if (place >= rays) {
        break;
      }
      beginRay(place, paths);
    }
    for (var i = 0u; i < STEPS_BETWEEN_CHANGES; i++) {
      if (isSearching()) { stepSearch(); }
    }
  }
}
