#include "bindings.wgsl"
#include "deformer.wgsl"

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

// xyz: the point's world position last frame minus its present one. w: 1 if its object was visible then, else 0.
fn previousDisplacement(point: TrianglePoint) -> vec4f {
  let placement = placements[point.object];
  let wasVisible = f32((previousPlacements[point.object].flags & IS_VISIBLE) != 0u);
  let weights = vec3f(1.0 - point.barycentrics.x - point.barycentrics.y, point.barycentrics);
  let deformer = placement.flags >> DEFORMER_SHIFT;
  var displacement = vec3f();
  if (deformer != 0u) {
    let vertices = meshData[placement.firstTriangle + point.triangle];
    for (var i = 0u; i < 3u; i++) {
      displacement += weights[i] * deformedDisplacement(deformers[deformer - 1u], vertices[i], vertexStride(placement));
    }
    return vec4f(displacement, wasVisible);
  }
  let change = previousPlacements[point.object].rows - placement.rows;
  if (any(abs(change[0]) + abs(change[1]) + abs(change[2]) != vec4f())) {
    let at = vertexAddresses(placement, point.triangle);
    let position = mat3x3f(vertexPosition(at.x), vertexPosition(at.y), vertexPosition(at.z)) * weights;
    displacement = carriedDisplacement(point.object, position, vec3f());
  }
  return vec4f(displacement, wasVisible);
}
