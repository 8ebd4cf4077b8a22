#include "albedo-layout.wgsl"
#include "sheen.wgsl"

// Integrates the lobes for a run of the albedo table's layers, one for each workgroup in z.
struct AlbedoLayers {
  first: u32,
}

@group(0) @binding(0) var<uniform> layers: AlbedoLayers;
@group(0) @binding(1) var albedoTable: texture_storage_2d_array<rgba16float, write>;

const UP = vec3f(0.0, 0.0, 1.0);
// Points and step: consecutive Fibonacci numbers, which make an even lattice.
const LATTICE = vec2u(377u, 233u);
// From inside glass of a low index, few facets keep any light.
const FINE_LATTICE = vec2u(1597u, 987u);
const FINE_LATTICE_IOR = 1.2;

// A lattice point and its weight. The points crowd towards y = 1, the thin tail of steep facets that loses the light.
fn latticePoint(lattice: vec2u, i: u32) -> vec3f {
  let points = f32(lattice.x);
  let rest = 1.0 - (f32(i) + 0.5) / points;
  return vec3f((f32(i * lattice.y % lattice.x) + 0.25) / points, 1.0 - rest * rest, 2.0 * rest / points);
}

// Inverts `glassColumn`, which is `albedoColumn` at an eta of 1.
fn cosineOfColumn(column: f32, alpha: f32, eta: f32) -> f32 {
  var roots = vec2f(0.0, 1.0);
  // Not a counted loop, which a driver would unroll at a cost in compile time.
  while (roots.y - roots.x > 1e-6) {
    let middle = 0.5 * (roots.x + roots.y);
    roots = select(vec2f(roots.x, middle), vec2f(middle, roots.y), glassColumn(middle * middle, alpha, eta) < column);
  }
  return roots.y * (roots.x + roots.y) / 2.0;
}

fn viewAt(cosine: f32, tangentShare: f32) -> vec3f {
  return vec3f(sqrt((1.0 - cosine * cosine) * vec2f(tangentShare, 1.0 - tangentShare)), cosine);
}

// The share of the light that leaves along `incoming`, which must be on the given side, without meeting another facet.
fn escaping(facets: Microfacets, outgoing: vec3f, incoming: vec3f, side: f32) -> f32 {
  let visibility = facetVisibility(facets, outgoing, incoming);
  return select(0.0, visibility.x / visibility.y, incoming.z * side > 0.0);
}

// `azimuth` places the alpha that the view sees between those across the tangent, at 0, and along it, at 1.
fn integrateReflection(column: f32, roughness: f32, anisotropy: f32, azimuth: f32) -> vec3f {
  let facets = makeMicrofacets(UP, roughness, vec3f(1.0, 0.0, 0.0), anisotropy);
  let alphas = vec3f(facets.alpha, mix(facets.alpha, facets.tangentAlpha, azimuth), facets.tangentAlpha);
  let squares = alphas * alphas;
  let tangentShare = saturate((squares.y - squares.x) / max(squares.z - squares.x, 1e-12));
  let outgoing = viewAt(cosineOfColumn(column, alphas.y, 1.0), tangentShare);
  var sum = vec3f(0.0);
  for (var i = 0u; i < LATTICE.x; i++) {
    let point = latticePoint(LATTICE, i);
    let facet = sampleVisibleFacet(facets, outgoing, point.xy);
    let kept = escaping(facets, outgoing, reflect(-outgoing, facet), 1.0);
    sum += point.z * kept * vec3f(1.0, schlickWeight(dot(outgoing, facet)), 0.0);
  }
  return sum;
}

fn integrateGlass(column: f32, roughness: f32, index: u32) -> vec3f {
  let position = f32(index % GLASS_IOR_STEPS) / f32(GLASS_IOR_STEPS - 1u);
  let scale = mix(glassIorScale(SMALLEST_ROUGH_IOR), glassIorScale(LARGEST_TABLE_IOR), position);
  let amplitude = pow(scale, 4.0);
  let ior = (1.0 + amplitude) / (1.0 - amplitude);
  let eta = select(ior, 1.0 / ior, index >= GLASS_IOR_STEPS);
  let facets = isotropicMicrofacets(UP, roughness);
  let outgoing = viewAt(cosineOfColumn(column, facets.alpha, eta), 0.0);
  var sum = vec3f(0.0);
  let lattice = select(LATTICE, FINE_LATTICE, eta < 1.0 && ior < FINE_LATTICE_IOR);
  for (var i = 0u; i < lattice.x; i++) {
    let point = latticePoint(lattice, i);
    let facet = sampleVisibleFacet(facets, outgoing, point.xy);
    let cosine = dot(outgoing, facet);
    let refracted = refractedCosine(cosine, eta);
    let reflected = escaping(facets, outgoing, reflect(-outgoing, facet), 1.0);
    let through = escaping(facets, outgoing, refractedThrough(facet, outgoing, refracted, eta), -1.0);
    let transmitted = select(reflected, through, refracted > 0.0);
    let gain = reflected - transmitted;
    sum += point.z * vec3f(transmitted, gain, gain * dielectricWeight(cosine, refracted, eta));
  }
  return sum;
}

// Draws half vectors by density times cosine, over the azimuths at which they reflect the view above the horizon.
fn integrateSheen(column: f32, roughness: f32) -> vec3f {
  let alpha = roughness * roughness;
  let outgoing = viewAt(pow(max(column, 0.01), 4.0), 1.0);
  var sum = 0.0;
  for (var i = 0u; i < 8u * LATTICE.x; i++) {
    let point = latticePoint(LATTICE, i % LATTICE.x);
    let sine = pow(point.y, alpha / (2.0 * alpha + 1.0));
    let cosHalf = sqrt(max(1.0 - sine * sine, 1e-12));
    let lowestCosine = outgoing.z * (0.5 / cosHalf - cosHalf) / max(outgoing.x * sine, 1e-12);
    let span = acos(clamp(lowestCosine, -1.0, 1.0));
    let facing = outgoing.x * sine * cos(span * (f32(i / LATTICE.x) + 0.5) / 8.0) + outgoing.z * cosHalf;
    let cosIn = max(2.0 * facing * cosHalf - outgoing.z, 0.0);
    sum += point.z * span / (8.0 * PI) * sheenVisibility(outgoing.z, cosIn) * cosIn * 4.0 * facing / cosHalf;
  }
  return vec3f(sum, 0.0, 0.0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let position = vec2f(id.xy) / vec2f(textureDimensions(albedoTable) - 1u);
  let roughness = pow(mix(FIRST_ROW, 1.0, position.y), 2.0);
  let layer = layers.first + id.z;
  var albedo: vec3f;
  if (layer == ALBEDO_SHEEN) {
    albedo = integrateSheen(position.x, roughness);
  } else if (layer >= ALBEDO_GLASS && layer < ALBEDO_ANISOTROPIC) {
    albedo = integrateGlass(position.x, roughness, layer - ALBEDO_GLASS);
  } else {
    let index = max(layer, ALBEDO_ANISOTROPIC) - ALBEDO_ANISOTROPIC;
    let strength = f32(index / AZIMUTH_STEPS) / f32(ANISOTROPY_STEPS - 1u);
    let azimuth = f32(index % AZIMUTH_STEPS) / f32(AZIMUTH_STEPS - 1u);
    albedo = integrateReflection(position.x, roughness, strength * strength, azimuth * azimuth);
  }
  textureStore(albedoTable, id.xy, layer, vec4f(albedo, 0.0));
}
