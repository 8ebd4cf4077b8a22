// Alpha rides along unchanged.
fn toYCoCg(c: vec4f) -> vec4f {
  return vec4f(0.25 * (c.r + c.b) + 0.5 * c.g, 0.5 * (c.r - c.b), 0.5 * c.g - 0.25 * (c.r + c.b), c.a);
}

fn fromYCoCg(c: vec4f) -> vec4f {
  return vec4f(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z, c.a);
}

fn lumaOf(rgba: vec4f) -> f32 {
  return toYCoCg(rgba).x;
}
