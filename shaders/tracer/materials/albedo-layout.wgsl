#include "fresnel.wgsl"
#include "microfacets.wgsl"

// The albedo table holds what each lobe reflects in all, by view (columns), roughness (rows) and these layers.
// Reflection: x is the albedo at a Fresnel term of 1, and y the same weighted by `schlickWeight`.
const ALBEDO_REFLECTION = 0u;
// Sheen: x.
const ALBEDO_SHEEN = 1u;
// Rough glass: a reflectance of a + b * `dielectricWeight` keeps x + a * y + b * z. Entering, then leaving.
const ALBEDO_GLASS = 2u;
const GLASS_IOR_STEPS = 28u;
// Anisotropic reflection, by strength and then by the view's azimuth.
const ALBEDO_ANISOTROPIC = ALBEDO_GLASS + 2u * GLASS_IOR_STEPS;
const ANISOTROPY_STEPS = 13u;
const AZIMUTH_STEPS = 9u;

// Rough refraction has no half vector at an index of 1.
const SMALLEST_ROUGH_IOR = 1.01;
const LARGEST_TABLE_IOR = 4.0;

// Half the columns follow the view's cosine, which sets the Fresnel term, and half follow that of the stretched view,
// which sets the masking, and changes only within alpha of the horizon.
fn albedoColumn(cosine: f32, alpha: f32) -> f32 {
  let stretched = cosine * inverseSqrt(mix(alpha * alpha, 1.0, cosine * cosine));
  return 0.5 * (sqrt(cosine) + sqrt(stretched));
}

// From inside, albedo bends at the critical angle, so every layer puts that angle in the middle column.
fn glassColumn(cosine: f32, alpha: f32, eta: f32) -> f32 {
  if (eta >= 1.0) {
    return albedoColumn(cosine, alpha);
  }
  let critical = sqrt(1.0 - eta * eta);
  if (cosine < critical) {
    // Where glass hardly bends light, albedo changes very near the horizon.
    let share = albedoColumn(cosine, alpha) / albedoColumn(critical, alpha);
    return 0.25 * (share + sqrt(share));
  }
  return 0.5 + 0.5 * (cosine - critical) / (1.0 - critical);
}

fn glassIorScale(ior: f32) -> f32 {
  return sqrt(sqrt((ior - 1.0) / (ior + 1.0)));
}

// Rows crowd towards smooth surfaces, where albedo changes fastest.
const FIRST_ROW = pow(1.001 * SMALLEST_ALPHA, 0.25);

fn albedoRow(alpha: f32) -> f32 {
  return (sqrt(sqrt(alpha)) - FIRST_ROW) / (1.0 - FIRST_ROW);
}
