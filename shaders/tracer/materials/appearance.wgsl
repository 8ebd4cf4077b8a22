#include "bsdf.wgsl"
#include "emission.wgsl"

// Surfaces smoother than this, with less than this share of diffuse light, show what lies beyond them sharply.
const SEE_THROUGH_ROUGHNESS = 0.1;
const SEE_THROUGH_DIFFUSE_SHARE = 0.1;
// Even glass that hardly bends light shows its roughness in its highlights.
const LEAST_BLUR = 0.125;

// What the denoiser's guides need of a surface. It involves no random choice.
struct Appearance {
  // Total reflectance in [0, 1]; 1 for strong emitters.
  albedo: vec3f,
  // Mapped, and facing the viewer.
  normal: vec3f,
  // 1 for a surface without a specular lobe.
  roughness: f32,
  reactive: f32,
  // A near-perfect mirror or clear glass, which guides should follow along `throughDirection`.
  isSeeThrough: bool,
  throughDirection: vec3f,
  throughTint: vec3f,
  // Whether that direction crosses the surface, through a thin wall too.
  isRefraction: bool,
}

// How far a tilted facet turns a ray, relative to a mirror's: it reflects by twice its tilt, but refracts by at most
// the index less 1 times it. So solid glass may be rougher than a mirror, and look as sharp.
fn relativeBlur(bsdf: Bsdf) -> f32 {
  let ofRefraction = clamp(0.5 * (max(bsdf.eta, 1.0 / max(bsdf.eta, 1e-3)) - 1.0), LEAST_BLUR, 1.0);
  return select(1.0, ofRefraction, isRefractive(bsdf) && bsdf.glassShare > 0.5);
}

fn loadAppearance(surface: Surface, outgoing: vec3f, footprint: f32) -> Appearance {
  let point = loadMaterialPoint(surface, outgoing, footprint);
  let bsdf = layeredBsdf(point, outgoing);
  let emission = materialEmission(surface, outgoing);
  let glow = maxComponent(emission);
  var appearance: Appearance;
  appearance.albedo = mix(saturate(bsdf.albedo + bsdf.unlitColor + emission), vec3f(1.0), saturate(glow - 1.0));
  appearance.normal = point.normal;
  appearance.roughness = select(1.0, point.roughness, bsdf.chances.y > 0.0);
  appearance.reactive = materials[surface.material].reactive;

  // Judged by weights, not colours, so that the dark texels of a glossy painted surface do not turn into mirrors.
  let diffuseShare = (1.0 - point.metallic) * (1.0 - point.transmission);
  let isSharp = bsdf.facets.tangentAlpha * relativeBlur(bsdf) < SEE_THROUGH_ROUGHNESS * SEE_THROUGH_ROUGHNESS;
  appearance.isSeeThrough = isSharp && diffuseShare < SEE_THROUGH_DIFFUSE_SHARE && bsdf.chances.y > 0.5 && glow < 1.0;
  let response = facetResponse(bsdf, saturate(dot(outgoing, point.normal)));
  appearance.isRefraction = transmissionChance(response) > 0.5;
  let mirrored = reflect(-outgoing, point.normal);
  let direction = select(mirrored, transmittedDirection(bsdf, point.normal), appearance.isRefraction);
  appearance.throughDirection = foldedToSide(bsdf, direction, appearance.isRefraction);
  appearance.throughTint = saturate(select(response.reflected, response.transmitted, appearance.isRefraction));
  return appearance;
}
