// Of the probes' shadow rays to the sky, the suns and the light tree, how many were cast and how many arrived.
struct LightVisibility {
  tried: vec3u,
  arrived: vec3u,
}

// A light that is seen with chance v has the least variance when chosen in proportion to sqrt(v). The result is never
// 0, and is 1 without probes.
fn visibilityWeights(probes: LightVisibility) -> vec3f {
  return sqrt((vec3f(probes.arrived) + 0.02) / (vec3f(probes.tried) + 0.02));
}
