const PI = 3.14159265358979;

// A unit vector at right angles to a unit `axis` (Duff et al. 2017).
fn perpendicularTo(axis: vec3f) -> vec3f {
  let side = select(-1.0, 1.0, axis.z >= 0.0);
  let a = -1.0 / (side + axis.z);
  return vec3f(1.0 + side * axis.x * axis.x * a, side * axis.x * axis.y * a, -side * axis.x);
}

fn normalizedOr(v: vec3f, fallback: vec3f) -> vec3f {
  let lengthSquared = dot(v, v);
  return select(fallback, v * inverseSqrt(max(lengthSquared, 1e-20)), lengthSquared > 1e-20);
}

// The unit vector at `cosine` to `axis`, `turns` of the way round it.
fn directionAround(axis: vec3f, cosine: f32, turns: f32) -> vec3f {
  let first = perpendicularTo(axis);
  // Hardware sines are most accurate within half a turn of zero.
  let angle = 2.0 * PI * (turns - 0.5);
  let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
  return sine * (cos(angle) * first + sin(angle) * cross(axis, first)) + cosine * axis;
}
