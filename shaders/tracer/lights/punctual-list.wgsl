struct PunctualLight {
  position: vec3f,
  inverseRangeSquared: f32,
  // Where it shines. Zero for a point light, whose cone is then open everywhere.
  axis: vec3f,
  cosOuter: f32,
  intensity: vec3f,
  coneScale: f32,
}

struct LightCounts {
  // Directional lights, which come first in the list.
  suns: u32,
  punctual: u32,
  // Emissive triangles, point lights and spot lights.
  inTree: u32,
  // All emissive triangles, or 0 if they are many.
  aimTargets: u32,
  hasManyEmitters: u32,
}

@group(3) @binding(4) var<uniform> lightCounts: LightCounts;
@group(3) @binding(5) var<uniform> punctualLights: array<PunctualLight, 1024>;
