// What the first pass tells the second about each rendered pixel, in an rg32uint texel.
struct Reprojection {
  // That of the nearest surface in 3x3.
  motionUv: vec2f,
  // The largest in 3x3.
  reactive: f32,
  isDisoccluded: bool,
  // Something in 3x3 moves otherwise, and may pass through this pixel's history.
  isAtMovingEdge: bool,
  // How many times brighter the sample was before it was replaced as a firefly; otherwise 1.
  fireflyGain: f32,
}

const DISOCCLUDED = 1u << 24u;
const AT_MOVING_EDGE = 1u << 25u;

fn packReprojection(r: Reprojection) -> vec4u {
  let flags = pack4x8unorm(vec4f(0.0, 0.0, r.reactive, 0.0)) | select(0u, DISOCCLUDED, r.isDisoccluded)
    | select(0u, AT_MOVING_EDGE, r.isAtMovingEdge);
  let motionUv = clamp(r.motionUv, vec2f(-2.0), vec2f(2.0));
  return vec4u(pack2x16float(motionUv), pack2x16float(vec2f(r.fireflyGain, 0.0)) | flags, 0u, 0u);
}

fn unpackReprojection(texel: vec4u) -> Reprojection {
  return Reprojection(
    unpack2x16float(texel.x),
    unpack4x8unorm(texel.y).z,
    (texel.y & DISOCCLUDED) != 0u,
    (texel.y & AT_MOVING_EDGE) != 0u,
    unpack2x16float(texel.y & 0xffffu).x,
  );
}
