#include "emitter-list.wgsl"
#include "punctual-list.wgsl"

@group(3) @binding(8) var<uniform> aimTargets: array<AimTarget, MAX_AIM_TARGETS>;

// Triangles are taken this much larger, in barycentrics, so that rounding cannot lose a hit.
const AIM_MARGIN = 0.02;

fn isAimedAt(triangle: AimTarget, origin: vec3f, direction: vec3f) -> bool {
  let toCorner = triangle.corner - origin;
  let approach = dot(triangle.normal, direction);
  let side = select(1.0, -1.0, approach < 0.0);
  // The barycentrics, times the size of `approach`.
  let weights = vec2f(-side, side) * (cross(direction, toCorner) * triangle.edges).yx;
  let least = min(min(weights.x, weights.y), abs(approach) - weights.x - weights.y);
  return (least >= -AIM_MARGIN * abs(approach)) & (dot(triangle.normal, toCorner) * side >= 0.0);
}

// False only if the ray would meet no emissive triangle, even with nothing in its way.
fn mayHitEmitter(origin: vec3f, direction: vec3f) -> bool {
  var mayHit = lightCounts.hasManyEmitters != 0u;
  for (var i = 0u; i < lightCounts.aimTargets; i++) {
    mayHit |= isAimedAt(aimTargets[i], origin, direction);
  }
  return mayHit;
}
