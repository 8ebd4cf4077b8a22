// The PCG output permutation, as surveyed by Jarzynski and Olano 2020.
fn hash(value: u32) -> u32 {
  let state = value * 747796405u + 2891336453u;
  let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return (word >> 22u) ^ word;
}

fn hashPair(a: u32, b: u32) -> u32 {
  return hash(hash(a) ^ b);
}

// In [0, 1), from the high bits.
fn unitFloat(bits: u32) -> f32 {
  return f32(bits >> 8u) * 0x1p-24f;
}
