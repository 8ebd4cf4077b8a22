const FULL_TRUST = 15u;

// What is remembered of an output pixel beside its colour, in an r32uint texel.
struct Accumulation {
  // How many samples the colour stands for.
  weight: f32,
  // The standard deviation of one sample's luma.
  deviation: f32,
  // For how many more frames the colour may go unconfirmed by the samples around it.
  trust: u32,
}

// Two f16, with trust in the lowest four bits of the deviation.
fn packAccumulation(a: Accumulation) -> vec4u {
  return vec4u(((pack2x16float(vec2f(min(a.deviation, 3e4), a.weight)) + 8u) & ~FULL_TRUST) | a.trust);
}

fn unpackAccumulation(texel: vec4u) -> Accumulation {
  let halves = unpack2x16float(texel.x & ~FULL_TRUST);
  return Accumulation(halves.y, halves.x, texel.x & FULL_TRUST);
}
