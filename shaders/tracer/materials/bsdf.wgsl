#include "../../common/finite.wgsl"
#include "dispersion.wgsl"
#include "layers.wgsl"

// Directions are of unit length, in world space, and point away from the surface.

struct BsdfEvaluation {
  // The BSDF times the cosine, without perfect mirrors and clear glass.
  value: vec3f,
  // Of `sampleBsdf`, by solid angle.
  pdf: f32,
}

struct BsdfSample {
  direction: vec3f,
  // Value over pdf. 0 ends the path.
  weight: vec3f,
  // For a delta lobe, the chance of choosing it.
  pdf: f32,
  isDelta: bool,
  isTransmission: bool,
}

// `footprint` is the ray cone's width in world units. Call it once for each hit: it may narrow the path's spectrum.
fn loadBsdf(surface: Surface, outgoing: vec3f, footprint: f32) -> Bsdf {
  var point = loadMaterialPoint(surface, outgoing, footprint);
  var tint = vec3f(1.0);
  if (HAS_DISPERSION && point.isVolume && materials[surface.material].dispersion > 0.0) {
    point.ior = dispersedIor(point.ior, materials[surface.material].dispersion);
    tint = narrowPathSpectrum();
  }
  var bsdf = layeredBsdf(point, outgoing);
  bsdf.spectralTint = tint;
  return bsdf;
}

fn hasRoughFacets(bsdf: Bsdf) -> bool {
  return bsdf.chances.y > 0.0 && bsdf.facets.alpha > 0.0;
}

fn hasRoughCoat(bsdf: Bsdf) -> bool {
  return HAS_CLEARCOAT && bsdf.chances.z > 0.0 && bsdf.coatFacets.alpha > 0.0;
}

// Whether sampling a light can contribute.
fn hasSmoothLobes(bsdf: Bsdf) -> bool {
  return bsdf.chances.x > 0.0 || hasRoughFacets(bsdf) || hasRoughCoat(bsdf);
}

fn transmissionChance(response: FacetResponse) -> f32 {
  if (!HAS_TRANSMISSION) {
    return 0.0;
  }
  let transmitted = maxComponent(response.transmitted);
  return transmitted / max(transmitted + maxComponent(response.reflected), 1e-20);
}

fn coatResponse(bsdf: Bsdf, cosine: f32) -> vec3f {
  return vec3f(bsdf.coat * mix(CLEARCOAT_REFLECTANCE, 1.0, schlickWeight(cosine)));
}

// The lobe functions give the value in xyz and the pdf in w.
fn facetLobe(facets: Microfacets, outgoing: vec3f, incoming: vec3f, facet: vec3f) -> vec4f {
  return facetDensity(facets, facet) * facetVisibility(facets, outgoing, incoming).xxxy;
}

fn baseLobe(bsdf: Bsdf, incoming: vec3f, isTransmission: bool) -> vec4f {
  let normal = bsdf.facets.normal;
  let cosIn = dot(incoming, normal);
  if (select(cosIn, -cosIn, isTransmission) <= 0.0) {
    return vec4f(0.0);
  }
  // A thin wall transmits the mirror image of its reflection.
  var facet = normalize(bsdf.outgoing + select(incoming, reflect(incoming, normal), isTransmission));
  // Of the facet's normal by `incoming`, relative to a reflection's.
  var jacobian = 1.0;
  if (isTransmission && isRefractive(bsdf)) {
    let between = bsdf.outgoing + bsdf.eta * incoming;
    facet = normalize(between) * sign(dot(between, normal));
    let cosines = max(vec2f(dot(bsdf.outgoing, facet), -dot(incoming, facet)), vec2f(0.0));
    jacobian = 4.0 * cosines.x * cosines.y * bsdf.eta * bsdf.eta / dot(between, between);
  }
  let response = facetResponse(bsdf, saturate(dot(bsdf.outgoing, facet)));
  let chance = transmissionChance(response);
  let share = select(vec4f(response.reflected, 1.0 - chance), vec4f(response.transmitted, chance), isTransmission);
  return jacobian * vec4f(share.xyz, share.w * bsdf.chances.y) * facetLobe(bsdf.facets, bsdf.outgoing, incoming, facet);
}

fn coatLobe(bsdf: Bsdf, incoming: vec3f) -> vec4f {
  let facet = normalize(bsdf.outgoing + incoming);
  let share = vec4f(coatResponse(bsdf, dot(bsdf.outgoing, facet)), bsdf.chances.z);
  return share * facetLobe(bsdf.coatFacets, bsdf.outgoing, incoming, facet);
}

fn cosineLobe(bsdf: Bsdf, incoming: vec3f, folded: vec3f) -> vec4f {
  let normal = bsdf.facets.normal;
  let cosIn = max(dot(incoming, normal), 0.0);
  var value = bsdf.diffuse / PI;
  if (HAS_SHEEN && bsdf.sheenAlpha > 0.0) {
    let density = sheenDensity(bsdf.sheenAlpha, dot(normalize(bsdf.outgoing + incoming), normal));
    value += bsdf.sheen * density * sheenVisibility(dot(bsdf.outgoing, normal), cosIn);
  }
  return vec4f(value * cosIn, bsdf.chances.x * (cosIn + max(dot(folded, normal), 0.0)) / PI);
}

// A tilted normal sends some light to the wrong side of the triangle. Dropping it would darken rims and bumps, so it is
// folded back across the triangle's plane, and each direction gathers from its mirror image too.
fn evaluateBsdf(bsdf: Bsdf, incoming: vec3f) -> BsdfEvaluation {
  let isBelow = dot(incoming, bsdf.geometricNormal) < 0.0;
  if (isBelow && !HAS_TRANSMISSION) {
    return BsdfEvaluation();
  }
  let isTransmission = HAS_TRANSMISSION && isBelow;
  let folded = reflect(incoming, bsdf.geometricNormal);
  var sum = vec4f(0.0);
  if (!isTransmission) {
    sum = cosineLobe(bsdf, incoming, folded);
  }
  let isCoated = hasRoughCoat(bsdf) && !isTransmission;
  let doesFoldCount = (dot(folded, bsdf.facets.normal) < 0.0) == isTransmission
    || (isCoated && dot(folded, bsdf.coatFacets.normal) > 0.0);
  for (var image = 0u; image <= u32(doesFoldCount); image++) {
    let direction = select(incoming, folded, image == 1u);
    if (hasRoughFacets(bsdf)) {
      sum += baseLobe(bsdf, direction, isTransmission);
    }
    if (isCoated && dot(direction, bsdf.coatFacets.normal) > 0.0) {
      sum += coatLobe(bsdf, direction);
    }
  }
  sum = select(vec4f(0.0), sum, all(areFinite(sum)));
  return BsdfEvaluation(sum.xyz * bsdf.spectralTint, sum.w);
}

fn transmittedDirection(bsdf: Bsdf, facet: vec3f) -> vec3f {
  if (isRefractive(bsdf)) {
    return refractedThrough(facet, bsdf.outgoing, refractedCosine(dot(bsdf.outgoing, facet), bsdf.eta), bsdf.eta);
  }
  return reflect(reflect(-bsdf.outgoing, facet), bsdf.facets.normal);
}

fn foldedToSide(bsdf: Bsdf, direction: vec3f, isTransmission: bool) -> vec3f {
  let isBelow = dot(direction, bsdf.geometricNormal) < 0.0;
  return normalize(select(reflect(direction, bsdf.geometricNormal), direction, isBelow == isTransmission));
}

// Scatters off a facet of the base or the coat. Weight and pdf are those of a delta lobe; a pdf of 0 is a failure.
fn sampleFacets(bsdf: Bsdf, isCoat: bool, u: vec3f) -> BsdfSample {
  var facets = bsdf.facets;
  if (isCoat) {
    facets = bsdf.coatFacets;
  }
  let facet = sampleVisibleFacet(facets, bsdf.outgoing, u.xy);
  let cosine = saturate(dot(bsdf.outgoing, facet));
  let reflected = reflect(-bsdf.outgoing, facet);
  var sample = BsdfSample(reflected, coatResponse(bsdf, cosine), bsdf.chances.z, facets.alpha == 0.0, false);
  if (!isCoat) {
    let response = facetResponse(bsdf, cosine);
    let chance = transmissionChance(response);
    sample.isTransmission = HAS_TRANSMISSION && u.z < chance;
    sample.weight = select(response.reflected, response.transmitted, sample.isTransmission);
    sample.pdf = bsdf.chances.y * select(1.0 - chance, chance, sample.isTransmission);
    if (sample.isTransmission) {
      sample.direction = transmittedDirection(bsdf, facet);
    }
  }
  if ((dot(sample.direction, facets.normal) < 0.0) != sample.isTransmission) {
    sample.pdf = 0.0;
  }
  return sample;
}

// `u.xy` picks the direction and `u.z` the lobe, all in [0, 1).
fn sampleBsdf(bsdf: Bsdf, u: vec3f) -> BsdfSample {
  var sample = BsdfSample(bsdf.geometricNormal, vec3f(0.0), 1.0, false, false);
  let isCoat = HAS_CLEARCOAT && u.z < bsdf.chances.z;
  let intoFacets = u.z - bsdf.chances.z;
  if (isCoat || (bsdf.chances.y > 0.0 && (intoFacets < bsdf.chances.y || bsdf.chances.x == 0.0))) {
    sample = sampleFacets(bsdf, isCoat, vec3f(u.xy, min(intoFacets / max(bsdf.chances.y, 1e-20), 0.9999999)));
  } else {
    sample.direction = directionAround(bsdf.facets.normal, sqrt(1.0 - u.y), u.x);
  }
  sample.direction = foldedToSide(bsdf, sample.direction, sample.isTransmission);
  sample.weight *= bsdf.spectralTint;
  if (!sample.isDelta && sample.pdf > 0.0) {
    let evaluation = evaluateBsdf(bsdf, sample.direction);
    sample.weight = evaluation.value;
    sample.pdf = evaluation.pdf;
  }
  sample.weight /= max(sample.pdf, 1e-20);
  if (sample.pdf > 0.0 && all(areFinite(vec4f(sample.weight, dot(sample.direction, sample.direction))))) {
    return sample;
  }
  return BsdfSample(bsdf.geometricNormal, vec3f(0.0), 0.0, false, false);
}
