// The watertight test of Woop, Benthin and Wald (2013), for two triangles at once: the corners are sheared onto a plane
// in which the ray is the origin, so that every triangle at an edge decides from the same numbers.

// The rows of that shear. Dot products with them cost less than choosing components by a varying axis.
struct PairRay {
  across: vec3f,
  up: vec3f,
}

fn pairRayOf(direction: vec3f) -> PairRay {
  let size = abs(direction);
  if (size.x >= size.y && size.x >= size.z) {
    let slope = -direction.yz / direction.x;
    return PairRay(vec3f(slope.x, 1.0, 0.0), vec3f(slope.y, 0.0, 1.0));
  }
  if (size.y >= size.z) {
    let slope = -direction.xz / direction.y;
    return PairRay(vec3f(1.0, slope.x, 0.0), vec3f(0.0, slope.y, 1.0));
  }
  let slope = -direction.xy / direction.z;
  return PairRay(vec3f(1.0, 0.0, slope.x), vec3f(0.0, 1.0, slope.y));
}

// x and y of the four corners in the ray's plane.
fn shearCorners(corners: mat3x4f, origin: vec3f, ray: PairRay) -> mat2x4f {
  let x = corners[0] - origin.x;
  let y = corners[1] - origin.y;
  let z = corners[2] - origin.z;
  return mat2x4f(
    fma(z, vec4f(ray.across.z), fma(y, vec4f(ray.across.y), x * ray.across.x)),
    fma(z, vec4f(ray.up.z), fma(y, vec4f(ray.up.y), x * ray.up.x)),
  );
}

// Bit 0 if the ray's line passes through the first triangle, bit 1 for the second.
fn piercedTriangles(sheared: mat2x4f) -> u32 {
  // The products are compared, not subtracted: a fused subtraction could put the ray outside both sides of an edge.
  let forward = sheared[0] * sheared[1].yzwx;
  let backward = sheared[1] * sheared[0].yzwx;
  let left = forward >= backward;
  let right = forward <= backward;
  let diagonalForward = sheared[0].z * sheared[1].x;
  let diagonalBackward = sheared[1].z * sheared[0].x;
  let diagonalLeft = diagonalForward >= diagonalBackward;
  let diagonalRight = diagonalForward <= diagonalBackward;
  // A triangle that passes on both sides has no area.
  let first = (left.x & left.y & diagonalLeft) != (right.x & right.y & diagonalRight);
  let second = (left.z & left.w & diagonalRight) != (right.z & right.w & diagonalLeft);
  return select(0u, 1u, first) | select(0u, 2u, second);
}

struct PlaneCrossing {
  // 0 if there is none. `Surface.rayOffset` bounds its error.
  t: f32,
  // Whether the ray sees the triangle's vertices run clockwise.
  isClockwise: bool,
}

// Of any length. It points to the back of the first triangle and to the front of the second.
fn pairNormal(corners: mat3x4f, isSecond: bool) -> vec3f {
  let points = transpose(corners);
  return cross(points[2] - points[0], select(points[1], points[3], isSecond) - points[0]);
}

fn crossPlane(corners: mat3x4f, isSecond: bool, origin: vec3f, direction: vec3f) -> PlaneCrossing {
  let normal = pairNormal(corners, isSecond);
  let approach = dot(normal, direction);
  let t = select(0.0, dot(normal, transpose(corners)[0] - origin) / approach, approach != 0.0);
  return PlaneCrossing(t, (approach > 0.0) == isSecond);
}

// The weights of the triangle's second and third vertex, given which of its vertices is off the common edge.
fn pairBarycentrics(sheared: mat2x4f, isSecond: bool, apexVertex: u32) -> vec2f {
  // The apex, then the other two in winding order.
  let x = select(sheared[0].yzx, sheared[0].wxz, isSecond);
  let y = select(sheared[1].yzx, sheared[1].wxz, isSecond);
  let areas = abs(x.yzx * y.zxy - y.yzx * x.zxy);
  let weights = areas / max(areas.x + areas.y + areas.z, 1e-37);
  return select(select(weights.yz, weights.xy, apexVertex == 1u), weights.zx, apexVertex == 2u);
}
