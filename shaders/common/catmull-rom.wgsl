// The weights of the taps at -1, 0, 1 and 2 for a position `t` from 0 to 1.
fn catmullRomWeights(t: f32) -> vec4f {
  let cubic = vec4f(-0.5, 1.5, -1.5, 0.5) * t + vec4f(1.0, -2.5, 2.0, -0.5);
  return (cubic * t + vec4f(-0.5, 0.0, 0.5, 0.0)) * t + vec4f(0.0, 1.0, 0.0, 0.0);
}
