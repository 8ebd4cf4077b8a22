const LARGEST_F16 = 65504.0;

// These test exponent bits, because compilers may assume that floats are finite and fold `x != x` away.
fn isFinite(value: f32) -> bool {
  return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
}

fn areFinite(value: vec4f) -> vec4<bool> {
  return (bitcast<vec4u>(value) & vec4u(0x7f800000u)) != vec4u(0x7f800000u);
}

fn finiteOrZero(value: vec4f) -> vec4f {
  return select(vec4f(0.0), value, areFinite(value));
}

// Some GPUs truncate when they store an f16 texel, which darkens a recurrent image frame by frame. Round first.
fn roundToF16(value: vec4f) -> vec4f {
  let bounded = clamp(value, vec4f(-LARGEST_F16), vec4f(LARGEST_F16));
  return bitcast<vec4f>((bitcast<vec4u>(bounded) + vec4u(0x1000u)) & vec4u(0xffffe000u));
}
