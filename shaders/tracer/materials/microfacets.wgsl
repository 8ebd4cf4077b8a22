#include "directions.wgsl"
#include "features.wgsl"

// Below this, a lobe is a perfect mirror or clear glass.
const SMALLEST_ALPHA = 1e-3;

// The GGX distribution, in world space: it is the unit hemisphere's, stretched, so it needs no local frame.
struct Microfacets {
  normal: vec3f,
  // 0 for a smooth surface.
  alpha: f32,
  // The rougher direction of an anisotropic surface, and its alpha.
  tangent: vec3f,
  tangentAlpha: f32,
}

fn makeMicrofacets(normal: vec3f, roughness: f32, tangent: vec3f, anisotropy: f32) -> Microfacets {
  let alpha = roughness * roughness;
  let tangentAlpha = mix(alpha, 1.0, anisotropy * anisotropy);
  let width = select(max(alpha, SMALLEST_ALPHA), 0.0, tangentAlpha < SMALLEST_ALPHA);
  return Microfacets(normal, width, tangent, max(tangentAlpha, width));
}

fn isotropicMicrofacets(normal: vec3f, roughness: f32) -> Microfacets {
  return makeMicrofacets(normal, roughness, vec3f(0.0), 0.0);
}

// The part of `v` that lies in the surface, scaled by `alongTangent` in that direction and by `across` in the other.
fn scaledInPlane(facets: Microfacets, v: vec3f, across: f32, alongTangent: f32) -> vec3f {
  let scaled = across * (v - dot(v, facets.normal) * facets.normal);
  if (HAS_ANISOTROPY) {
    return scaled + (alongTangent - across) * dot(v, facets.tangent) * facets.tangent;
  }
  return scaled;
}

fn stretchedByAlpha(facets: Microfacets, v: vec3f) -> vec3f {
  return scaledInPlane(facets, v, facets.alpha, facets.tangentAlpha) + dot(v, facets.normal) * facets.normal;
}

fn facetDensity(facets: Microfacets, facet: vec3f) -> f32 {
  let tangentAlpha = select(facets.alpha, facets.tangentAlpha, HAS_ANISOTROPY);
  let slope = scaledInPlane(facets, facet, 1.0 / facets.alpha, 1.0 / tangentAlpha);
  let cosine = dot(facet, facets.normal);
  let lengthSquared = dot(slope, slope) + cosine * cosine;
  return 1.0 / (PI * facets.alpha * tangentAlpha * lengthSquared * lengthSquared);
}

// Smith's terms, each over 4 cos(outgoing): height-correlated masking and shadowing in x, and masking alone in y.
fn facetVisibility(facets: Microfacets, outgoing: vec3f, incoming: vec3f) -> vec2f {
  let cosOut = dot(outgoing, facets.normal);
  let cosIn = abs(dot(incoming, facets.normal));
  let spanOut = length(stretchedByAlpha(facets, outgoing));
  let spanIn = length(stretchedByAlpha(facets, incoming));
  return 0.5 * vec2f(cosIn / (cosIn * spanOut + cosOut * spanIn), 1.0 / (cosOut + spanOut));
}

// A normal among those that `outgoing` sees, by spherical caps (Dupuy and Benyoub 2023).
fn sampleVisibleFacet(facets: Microfacets, outgoing: vec3f, u: vec2f) -> vec3f {
  if (facets.alpha == 0.0) {
    return facets.normal;
  }
  let view = normalize(stretchedByAlpha(facets, outgoing));
  let onCap = directionAround(facets.normal, mix(1.0, -dot(view, facets.normal), u.y), u.x);
  return normalizedOr(stretchedByAlpha(facets, view + onCap), facets.normal);
}

fn refractedThrough(facet: vec3f, outgoing: vec3f, refracted: f32, eta: f32) -> vec3f {
  return (dot(outgoing, facet) / eta - refracted) * facet - outgoing / eta;
}
