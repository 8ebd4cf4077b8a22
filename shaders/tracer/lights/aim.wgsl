#include "../geometry/load-surface.wgsl"
#include "light-tree.wgsl"
#include "punctual-list.wgsl"

// Triangles are taken this much larger, in barycentrics, so that rounding cannot lose a hit.
const AIM_MARGIN = 0.02;

fn isAimedAt(corners: array<vec3f, 3>, origin: vec3f, direction: vec3f) -> bool {
  let toCorner = corners[0] - origin;
  let edges = mat2x3f(corners[1] - corners[0], corners[2] - corners[0]);
  let normal = cross(edges[0], edges[1]);
  let approach = dot(normal, direction);
  // The barycentrics, times the size of `approach`.
  let weights = sign(approach) * vec2f(-1.0, 1.0) * (cross(direction, toCorner) * edges).yx;
  let least = min(min(weights.x, weights.y), abs(approach) - weights.x - weights.y);
  return least >= -AIM_MARGIN * abs(approach) && dot(normal, toCorner) * sign(approach) >= 0.0;
}

// False only if the ray would meet no emissive triangle, even with nothing in its way.
fn mayHitEmitter(origin: vec3f, direction: vec3f) -> bool {
  if (lightCounts.hasManyEmitters != 0u) {
    return true;
  }
  var mayHit = false;
  for (var i = 0u; i < lightCounts.emitterClusters; i++) {
    let object = lightClusters[i].owner;
    if (object < PUNCTUAL_CLUSTER) {
      mayHit |= isAimedAt(loadTriangleCorners(object, lightClusters[i].index), origin, direction);
    }
  }
  return mayHit;
}
