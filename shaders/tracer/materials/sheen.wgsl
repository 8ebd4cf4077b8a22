#include "directions.wgsl"

// Smoother sheen is a ring too thin to see or to sample.
const SMALLEST_SHEEN_ROUGHNESS = 0.07;

// The Charlie distribution (Estevez and Kulla 2017).
fn sheenDensity(alpha: f32, cosHalf: f32) -> f32 {
  return (2.0 + 1.0 / alpha) * pow(max(1.0 - cosHalf * cosHalf, 1e-12), 0.5 / alpha) / (2.0 * PI);
}

// Ashikhmin's term, the cheaper of the two that KHR_materials_sheen allows.
fn sheenVisibility(cosOut: f32, cosIn: f32) -> f32 {
  return 0.25 / (cosOut + cosIn - cosOut * cosIn);
}
