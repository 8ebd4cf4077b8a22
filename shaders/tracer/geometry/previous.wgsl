#include "bindings.wgsl"
#include "deformer.wgsl"

override hasDeformers: bool = true;

@group(1) @binding(6) var<storage, read> previousPlacements: array<Placement>;

// Everything here is a sum of differences between the two poses, so that what did not move gives exactly zero, and a
// small move far from the origin is not lost to rounding.

// How a point that `placement` carries has moved: from `position + shift` in its space then, to `position` now.
fn carriedDisplacement(placement: u32, position: vec3f, shift: vec3f) -> vec3f {
  let previous = previousPlacements[placement].rows;
  return vec4f(position, 1.0) * (previous - placements[placement].rows) + transformVector(previous, shift);
}

fn deformedDisplacement(deformer: Deformer, vertex: u32, stride: u32) -> vec3f {
  var position = vertexPosition(deformer.restVertex + vertex * stride);
  var shift = vec3f();
  for (var i = 0u; i < deformer.morphTargets; i++) {
    let weight = placements[deformer.firstWeight + i].rows[0].x;
    let previousWeight = previousPlacements[deformer.firstWeight + i].rows[0].x;
    if (weight == 0.0 && previousWeight == 0.0) { continue; }
    let offset = loadMorphOffset(deformer, vertex, i, 0u);
    position += weight * offset;
    shift += (previousWeight - weight) * offset;
  }
  if (deformer.influences == 0u) { return carriedDisplacement(deformer.object, position, shift); }
  var displacement = vec3f();
  for (var i = 0u; i < deformer.influences; i++) {
    let influence = loadInfluence(deformer, vertex, i);
    if (influence.weight == 0.0) { continue; }
    displacement += influence.weight * carriedDisplacement(influence.placement, position, shift);
  }
  return displacement;
}

struct TriangleMove {
  // For each corner, its world position last frame minus its present one.
  corners: mat3x3f,
  wasVisible: bool,
}

fn loadTriangleMove(object: u32, triangle: u32) -> TriangleMove {
  let placement = placements[object];
  let change = previousPlacements[object].rows - placement.rows;
  let deformer = placement.flags >> DEFORMER_SHIFT;
  var corners = mat3x3f();
  if (hasDeformers && deformer != 0u) {
    let vertices = meshData[placement.firstTriangle + triangle];
    for (var i = 0u; i < 3u; i++) {
      corners[i] = deformedDisplacement(deformers[deformer - 1u], vertices[i], vertexStride(placement));
    }
  } else if (any(abs(change[0]) + abs(change[1]) + abs(change[2]) != vec4f())) {
    let at = vertexAddresses(placement, triangle);
    for (var i = 0u; i < 3u; i++) {
      corners[i] = vec4f(vertexPosition(at[i]), 1.0) * change;
    }
  }
  return TriangleMove(corners, (previousPlacements[object].flags & IS_VISIBLE) != 0u);
}

fn displacementAt(moved: TriangleMove, barycentrics: vec2f) -> vec3f {
  return moved.corners * vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
}
