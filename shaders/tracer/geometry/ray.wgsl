#include "bindings.wgsl"
#include "intersect-pair.wgsl"

// The direction need not be of unit length; t is in multiples of it. Hits lie strictly between 0 and tMax.
struct Ray {
  origin: vec3f,
  direction: vec3f,
  tMax: f32,
}

// A miss has the ray's tMax.
struct Hit {
  t: f32,
  point: TrianglePoint,
}

const NO_INDEX = 0xffffffffu;

// The least that a ray must remember of its nearest hit; the rest is worked out once, when all rays are in step again.
struct Nearest {
  t: f32,
  // 2 x the leaf, plus 1 for its second triangle. NO_INDEX for a miss.
  triangle: u32,
  // The leaf through which the ray entered the triangle's tree, or NO_INDEX.
  instance: u32,
}

const NO_HIT = Nearest(0.0, NO_INDEX, NO_INDEX);

fn isInstance(instance: u32) -> bool {
  return hasInstances && instance != NO_INDEX;
}

fn rayInInstance(ray: Ray, instance: u32) -> Ray {
  let rows = treeLeaves[instance].rows;
  return Ray(transformVector(rows, ray.origin - translationOf(rows)), transformVector(rows, ray.direction), ray.tMax);
}

fn objectOfPair(leaf: u32, instance: u32) -> u32 {
  return treeLeaves[select(leaf, instance, isInstance(instance))].object;
}

fn pointOnPair(leaf: u32, isSecond: bool, object: u32, sheared: mat2x4f) -> TrianglePoint {
  let triangle = select(treeLeaves[leaf].first, treeLeaves[leaf].second, isSecond);
  return TrianglePoint(object, triangle >> 2u, pairBarycentrics(sheared, isSecond, triangle & 3u));
}

fn hitOf(ray: Ray, nearest: Nearest) -> Hit {
  if (nearest.triangle == NO_INDEX) { return Hit(ray.tMax, TrianglePoint(NO_INDEX, 0u, vec2f())); }
  var local = ray;
  if (isInstance(nearest.instance)) { local = rayInInstance(ray, nearest.instance); }
  let leaf = nearest.triangle >> 1u;
  let sheared = shearCorners(treeLeaves[leaf].rows, local.origin, pairRayOf(local.direction));
  let object = objectOfPair(leaf, nearest.instance);
  return Hit(nearest.t, pointOnPair(leaf, (nearest.triangle & 1u) != 0u, object, sheared));
}

fn isHit(hit: Hit) -> bool {
  return hit.point.object != NO_INDEX;
}
