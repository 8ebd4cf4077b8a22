// A unit vector as two numbers of `bits` bits each. The number of steps is even, so that the axes are exact.
fn packDirection(direction: vec3f, bits: u32) -> u32 {
  let n = direction / dot(abs(direction), vec3f(1.0));
  let folded = select(n.xy, (1.0 - abs(n.yx)) * select(vec2f(-1.0), vec2f(1.0), n.xy >= vec2f(0.0)), n.z < 0.0);
  let steps = vec2u(round((folded + 1.0) * f32((1u << (bits - 1u)) - 1u)));
  return steps.x | (steps.y << bits);
}

// Ignores the higher bits of `packed`.
fn unpackDirection(packed: u32, bits: u32) -> vec3f {
  let steps = vec2u(packed, packed >> bits) & vec2u((1u << bits) - 1u);
  let folded = vec2f(steps) * (1.0 / f32((1u << (bits - 1u)) - 1u)) - 1.0;
  let z = 1.0 - abs(folded.x) - abs(folded.y);
  return normalize(vec3f(folded + select(vec2f(-min(z, 0.0)), vec2f(min(z, 0.0)), folded >= vec2f(0.0)), z));
}
