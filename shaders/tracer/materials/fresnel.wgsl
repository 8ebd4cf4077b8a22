// At normal incidence, for the coat's fixed index of 1.5.
const CLEARCOAT_REFLECTANCE = 0.04;

// Reflectance runs between these two by a weight that depends on the angle.
struct Fresnel {
  facing: vec3f,
  grazing: vec3f,
}

fn fresnelAt(fresnel: Fresnel, weight: f32) -> vec3f {
  return mix(fresnel.facing, fresnel.grazing, weight);
}

fn schlickWeight(cosine: f32) -> f32 {
  let x = saturate(1.0 - cosine);
  return (x * x) * (x * x) * x;
}

// `eta` is the far side's index over the near side's, here and below.
fn facingReflectance(eta: f32) -> f32 {
  let amplitude = (eta - 1.0) / (eta + 1.0);
  return amplitude * amplitude;
}

// 0 under total internal reflection.
fn refractedCosine(cosine: f32, eta: f32) -> f32 {
  return sqrt(max(1.0 - (1.0 - cosine * cosine) / (eta * eta), 0.0));
}

// The weight that gives Fresnel's exact unpolarised reflectance between `facingReflectance` and 1.
fn dielectricWeight(cosine: f32, refracted: f32, eta: f32) -> f32 {
  let near = vec2f(cosine, eta * cosine);
  let far = vec2f(eta * refracted, refracted);
  let amplitudes = (near - far) / max(near + far, vec2f(1e-12));
  let facing = facingReflectance(eta);
  return saturate((0.5 * dot(amplitudes, amplitudes) - facing) / (1.0 - facing));
}
