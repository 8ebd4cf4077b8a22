#include "albedo-layout.wgsl"
#include "material.wgsl"

@group(2) @binding(5) var albedoTable: texture_2d_array<f32>;

fn tabulatedAlbedo(column: f32, alpha: f32, layer: u32) -> vec3f {
  let size = vec2f(textureDimensions(albedoTable));
  let uv = (vec2f(column, albedoRow(alpha)) * (size - 1.0) + 0.5) / size;
  return textureSampleLevel(albedoTable, materialSampler, uv, layer, 0.0).xyz;
}

// Interpolates `count` layers from `first`, as `position` runs from 0 to 1.
fn albedoAcrossLayers(column: f32, alpha: f32, first: u32, count: u32, position: f32) -> vec3f {
  let steps = saturate(position) * f32(count - 1u);
  let below = min(u32(steps), count - 2u);
  let lower = tabulatedAlbedo(column, alpha, first + below);
  return mix(lower, tabulatedAlbedo(column, alpha, first + below + 1u), steps - f32(below));
}

fn isotropicAlbedo(alpha: f32, cosine: f32) -> vec2f {
  if (alpha == 0.0) {
    return vec2f(1.0, schlickWeight(cosine));
  }
  return tabulatedAlbedo(albedoColumn(cosine, alpha), alpha, ALBEDO_REFLECTION).xy;
}

fn reflectionAlbedo(facets: Microfacets, outgoing: vec3f) -> vec2f {
  let cosine = saturate(dot(outgoing, facets.normal));
  if (HAS_ANISOTROPY && facets.alpha > 0.0 && facets.tangentAlpha > facets.alpha * 1.001) {
    return anisotropicAlbedo(facets, outgoing, cosine);
  }
  return isotropicAlbedo(facets.alpha, cosine);
}

fn anisotropicAlbedo(facets: Microfacets, outgoing: vec3f, cosine: f32) -> vec2f {
  let along = dot(outgoing, facets.tangent);
  let share = saturate(along * along / max(1.0 - cosine * cosine, 1e-8));
  let alpha = sqrt(mix(facets.alpha * facets.alpha, facets.tangentAlpha * facets.tangentAlpha, share));
  let excess = facets.tangentAlpha - facets.alpha;
  let azimuth = sqrt(saturate((alpha - facets.alpha) / excess));
  let steps = sqrt(sqrt(saturate(excess / (1.0 - facets.alpha)))) * f32(ANISOTROPY_STEPS - 1u);
  let below = min(u32(steps), ANISOTROPY_STEPS - 2u);
  let first = ALBEDO_ANISOTROPIC + below * AZIMUTH_STEPS;
  let column = albedoColumn(cosine, alpha);
  let weaker = albedoAcrossLayers(column, facets.alpha, first, AZIMUTH_STEPS, azimuth);
  let stronger = albedoAcrossLayers(column, facets.alpha, first + AZIMUTH_STEPS, AZIMUTH_STEPS, azimuth);
  return mix(weaker, stronger, steps - f32(below)).xy;
}

fn glassAlbedo(cosine: f32, alpha: f32, eta: f32) -> vec3f {
  if (alpha == 0.0) {
    return vec3f(1.0, 0.0, 0.0);
  }
  let lowest = glassIorScale(SMALLEST_ROUGH_IOR);
  let position = (glassIorScale(max(eta, 1.0 / eta)) - lowest) / (glassIorScale(LARGEST_TABLE_IOR) - lowest);
  let first = ALBEDO_GLASS + select(0u, GLASS_IOR_STEPS, eta < 1.0);
  return albedoAcrossLayers(glassColumn(cosine, alpha, eta), alpha, first, GLASS_IOR_STEPS, position);
}

fn sheenAlbedo(cosine: f32, alpha: f32) -> f32 {
  return tabulatedAlbedo(sqrt(sqrt(cosine)), alpha, ALBEDO_SHEEN).x;
}
