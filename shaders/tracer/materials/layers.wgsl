#include "../../common/color.wgsl"
#include "albedo.wgsl"
#include "parameters.wgsl"
#include "sheen.wgsl"
#include "thin-film.wgsl"

// The lobes at one point, for one outgoing direction. Each colour already holds the lobe's share of the material, the
// loss through the layers above and its energy compensation. Members of an absent feature cost no registers.
struct Bsdf {
  outgoing: vec3f,
  // On the side of `outgoing`.
  geometricNormal: vec3f,
  diffuse: vec3f,
  // Shared by reflection and transmission.
  facets: Microfacets,
  // Of the metal, the opaque dielectric and thin walls, by `schlickWeight`.
  reflection: Fresnel,
  transmission: vec3f,
  // The refracting share of a volume's surface, and its reflectance by `dielectricWeight`. 0 for a thin wall.
  glassShare: f32,
  glass: Fresnel,
  eta: f32,
  sheen: vec3f,
  sheenAlpha: f32,
  coat: f32,
  coatFacets: Microfacets,
  // The chances of sampling the cosine lobe (diffuse and sheen), the facets and the coat. All 0 on a black surface.
  chances: vec3f,
  // The colour of the path's wavelength at its first dispersive surface, else white.
  spectralTint: vec3f,
  // What an unlit surface shows. The caller adds it as it would emission, with no MIS weight; the path then ends.
  unlitColor: vec3f,
  // Total reflectance and transmittance.
  albedo: vec3f,
}

struct FacetResponse {
  reflected: vec3f,
  transmitted: vec3f,
}

fn isRefractive(bsdf: Bsdf) -> bool {
  return HAS_VOLUMES && bsdf.glassShare > 0.0;
}

// What a facet of the base does with light at `cosine` to it.
fn facetResponse(bsdf: Bsdf, cosine: f32) -> FacetResponse {
  var response = FacetResponse(fresnelAt(bsdf.reflection, schlickWeight(cosine)), bsdf.transmission);
  if (isRefractive(bsdf)) {
    let refracted = refractedCosine(cosine, bsdf.eta);
    let partial = fresnelAt(bsdf.glass, dielectricWeight(cosine, refracted, bsdf.eta));
    let reflectance = select(vec3f(1.0), partial, refracted > 0.0);
    response.reflected += bsdf.glassShare * reflectance;
    response.transmitted *= max(1.0 - maxComponent(reflectance), 0.0);
  }
  return response;
}

// Scales a lobe by the light that bounces between facets more than once (Turquin 2019).
fn compensated(fresnel: Fresnel, albedo: vec2f) -> Fresnel {
  let meanReflectance = fresnelAt(fresnel, 1.0 / 21.0);
  let gain = 1.0 + meanReflectance * (1.0 / albedo.x - 1.0);
  return Fresnel(gain * fresnel.facing, gain * fresnel.grazing);
}

fn totalReflectance(fresnel: Fresnel, albedo: vec2f) -> vec3f {
  return fresnel.facing * (albedo.x - albedo.y) + fresnel.grazing * albedo.y;
}

// The film is evaluated once, at the view's angle to the normal, so that the lobes carry nothing more.
fn underFilm(bare: Fresnel, point: MaterialPoint, cosine: f32) -> Fresnel {
  if (!HAS_IRIDESCENCE || point.iridescence == 0.0) {
    return bare;
  }
  let film = thinFilmReflectance(cosine, point.iridescenceIor, point.iridescenceThicknessNm, bare.facing);
  let share = point.iridescence * smoothstep(0.0, 0.03, point.iridescenceThicknessNm);
  return Fresnel(mix(bare.facing, film, share), mix(bare.grazing, film, share));
}

// Each of the layers below adds its lobe to `bsdf` and its albedo to `bsdf.albedo`.
fn addClearcoat(bsdf: ptr<function, Bsdf>, point: MaterialPoint) -> f32 {
  let facets = isotropicMicrofacets(point.clearcoatNormal, point.clearcoatRoughness);
  let albedo = isotropicAlbedo(facets.alpha, saturate(dot((*bsdf).outgoing, facets.normal)));
  let fresnel = compensated(Fresnel(vec3f(CLEARCOAT_REFLECTANCE), vec3f(1.0)), albedo);
  let reflected = point.clearcoat * totalReflectance(fresnel, albedo).x;
  (*bsdf).coatFacets = facets;
  (*bsdf).coat = point.clearcoat * fresnel.grazing.x;
  (*bsdf).chances.z = reflected;
  (*bsdf).albedo += reflected;
  return max(1.0 - reflected, 0.0);
}

fn addSheen(bsdf: ptr<function, Bsdf>, point: MaterialPoint, cosine: f32, arriving: f32) -> f32 {
  let roughness = max(point.sheenRoughness, SMALLEST_SHEEN_ROUGHNESS);
  let albedo = sheenAlbedo(cosine, roughness * roughness);
  // Smooth sheen would reflect more than it receives at grazing angles.
  (*bsdf).sheen = arriving * point.sheenColor / max(albedo, 1.0);
  (*bsdf).sheenAlpha = roughness * roughness;
  let reflected = (*bsdf).sheen * albedo;
  (*bsdf).chances.x = maxComponent(reflected);
  (*bsdf).albedo += reflected;
  return max(arriving - maxComponent(reflected), 0.0);
}

fn addGlass(bsdf: ptr<function, Bsdf>, point: MaterialPoint, cosine: f32, dielectric: Fresnel, share: f32) {
  let alpha = (*bsdf).facets.alpha;
  let ior = max(point.ior, select(SMALLEST_ROUGH_IOR, 1.0, alpha == 0.0));
  let eta = select(ior, 1.0 / ior, point.isBackFace);
  let facing = maxComponent(dielectric.facing);
  let kept = dot(glassAlbedo(cosine, alpha, eta), vec3f(1.0, facing, maxComponent(dielectric.grazing) - facing));
  (*bsdf).eta = eta;
  (*bsdf).glass = dielectric;
  (*bsdf).glassShare = share / kept;
  (*bsdf).transmission = share / kept * point.baseColor;
  let reflectance = fresnelAt(dielectric, schlickWeight(cosine));
  let albedo = share * (reflectance + (1.0 - maxComponent(reflectance)) * point.baseColor);
  // Even black glass without a specular term reflects totally from inside.
  (*bsdf).chances.y += max(maxComponent(albedo), 0.25 * share);
  (*bsdf).albedo += albedo;
}

fn addBase(bsdf: ptr<function, Bsdf>, point: MaterialPoint, cosine: f32, arriving: f32) {
  let refracting = select(0.0, point.transmission, point.isVolume);
  // The albedo table has no anisotropic glass.
  let anisotropy = select(point.anisotropy, 0.0, refracting > 0.0);
  (*bsdf).facets = makeMicrofacets(point.normal, point.roughness, point.anisotropyDirection, anisotropy);
  let albedo = reflectionAlbedo((*bsdf).facets, (*bsdf).outgoing);

  let facing = min(facingReflectance(point.ior) * point.specularColor, vec3f(1.0));
  let surface = underFilm(Fresnel(point.specular * facing, vec3f(point.specular)), point, cosine);
  let dielectric = compensated(surface, albedo);
  let metal = compensated(underFilm(Fresnel(point.baseColor, vec3f(1.0)), point, cosine), albedo);
  let metalShare = arriving * point.metallic;
  let glassShare = (arriving - metalShare) * refracting;
  let dielectricShare = arriving - metalShare - glassShare;
  (*bsdf).reflection = Fresnel(
    metalShare * metal.facing + dielectricShare * dielectric.facing,
    metalShare * metal.grazing + dielectricShare * dielectric.grazing,
  );

  let body = dielectricShare * max(1.0 - maxComponent(totalReflectance(dielectric, albedo)), 0.0) * point.baseColor;
  let throughWall = body * (point.transmission - refracting);
  let reflected = totalReflectance((*bsdf).reflection, albedo);
  // The triangle's plane hides part of a tilted normal's hemisphere; the rest makes up for it.
  let visibleShare = max(0.5 + 0.5 * dot(point.normal, point.geometricNormal), 0.25);
  (*bsdf).diffuse = (body - throughWall) / visibleShare;
  if (HAS_TRANSMISSION) {
    (*bsdf).transmission = throughWall / albedo.x;
  }
  (*bsdf).chances += vec3f(maxComponent(body - throughWall), maxComponent(reflected + throughWall), 0.0);
  (*bsdf).albedo += reflected + body;
  if (HAS_VOLUMES && glassShare > 0.0) {
    addGlass(bsdf, point, cosine, surface, glassShare);
  }
}

// Clearcoat over sheen over the base. Each layer passes on what its own albedo leaves, so none makes or loses light.
fn layeredBsdf(point: MaterialPoint, outgoing: vec3f) -> Bsdf {
  var bsdf: Bsdf;
  bsdf.outgoing = outgoing;
  bsdf.geometricNormal = point.geometricNormal;
  bsdf.spectralTint = vec3f(1.0);
  let cosine = saturate(dot(point.normal, outgoing));
  var arriving = 1.0;
  if (point.isUnlit) {
    bsdf.unlitColor = point.baseColor;
    arriving = 0.0;
  }
  if (HAS_CLEARCOAT && point.clearcoat > 0.0) {
    arriving *= addClearcoat(&bsdf, point);
  }
  if (HAS_SHEEN && maxComponent(point.sheenColor) > 0.0) {
    arriving = addSheen(&bsdf, point, cosine, arriving);
  }
  addBase(&bsdf, point, cosine, arriving);
  bsdf.chances /= max(bsdf.chances.x + bsdf.chances.y + bsdf.chances.z, 1e-20);
  return bsdf;
}
