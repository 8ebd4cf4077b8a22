// What the first pass tells the second about each rendered pixel, in an rg32uint texel.
struct Reprojection {
  // That of the nearest surface in 3x3.
  motionUv: vec2f,
  // The largest in 3x3.
  reactive: f32,
  isDisoccluded: bool,
  // How many times brighter the sample was before it was replaced as a firefly; otherwise 1.
  fireflyGain: f32,
}

fn packReprojection(r: Reprojection) -> vec4u {
  let flags = pack4x8unorm(vec4f(0.0, 0.0, r.reactive, f32(r.isDisoccluded)));
  let motionUv = clamp(r.motionUv, vec2f(-2.0), vec2f(2.0));
  return vec4u(pack2x16float(motionUv), pack2x16float(vec2f(r.fireflyGain, 0.0)) | flags, 0u, 0u);
}

fn unpackReprojection(texel: vec4u) -> Reprojection {
  let flags = unpack4x8unorm(texel.y);
  return Reprojection(unpack2x16float(texel.x), flags.z, flags.w > 0.0, unpack2x16float(texel.y & 0xffffu).x);
}
