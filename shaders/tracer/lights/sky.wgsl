#include "../random.wgsl"

struct Sky {
  // The radiance of a uniform sky, or the factor on a panorama's texels.
  scale: vec3f,
  // Roughly the irradiance that sampling the sky as a light can find. 0 for a black sky.
  importance: f32,
  // The cosine and sine of the turn about +y.
  rotation: vec2f,
  // The levels of `skyCells`, or 0 for a uniform sky.
  levels: u32,
  // The luminous irradiance of level ground.
  groundIrradiance: f32,
}

@group(3) @binding(0) var<uniform> sky: Sky;
@group(3) @binding(1) var skyTexels: texture_2d<f32>;
@group(3) @binding(2) var skySampler: sampler;
// Two quadtrees over the panorama. A texel holds the probabilities of its four quarters, in row order.
@group(3) @binding(3) var skyCells: texture_2d_array<f32>;

// For any surface, together with sampling its material.
const SURFACE_CELLS = 0u;
// In proportion to the irradiance of level ground.
const GROUND_CELLS = 1u;

struct SkySample {
  direction: vec3f,
  radiance: vec3f,
  pdf: f32,
}

fn turnAboutY(v: vec3f, rotation: vec2f) -> vec3f {
  return vec3f(rotation.x * v.x + rotation.y * v.z, v.y, rotation.x * v.z - rotation.y * v.x);
}

fn panoramaUv(direction: vec3f) -> vec2f {
  let local = turnAboutY(direction, sky.rotation * vec2f(1.0, -1.0));
  let azimuth = atan2(local.x, select(-local.z, 1e-20, local.z == 0.0));
  return vec2f(0.5 + azimuth / (2.0 * PI), acos(clamp(local.y, -1.0, 1.0)) / PI);
}

fn panoramaRadiance(uv: vec2f) -> vec3f {
  return sky.scale * textureSampleLevel(skyTexels, skySampler, uv, 0.0).rgb;
}

fn cellPdf(probability: f32, sinPolar: f32) -> f32 {
  return probability * f32(1u << (2u * sky.levels)) / (2.0 * PI * PI * max(sinPolar, 1e-6));
}

fn cosinePdf(direction: vec3f, normal: vec3f) -> f32 {
  return max(dot(direction, normal), 0.0) / PI;
}

// The light from a direction, and the density with which `sampleSky` draws it from SURFACE_CELLS.
fn evaluateSky(direction: vec3f, normal: vec3f) -> SkySample {
  if (sky.levels == 0u) {
    return SkySample(direction, sky.scale, cosinePdf(direction, normal));
  }
  let uv = panoramaUv(direction);
  let side = 1u << sky.levels;
  let cell = min(vec2u(uv * f32(side)), vec2u(side - 1u));
  let probability = textureLoad(skyCells, cell / 2u, SURFACE_CELLS, 0)[(cell.x & 1u) + 2u * (cell.y & 1u)];
  return SkySample(direction, panoramaRadiance(uv), cellPdf(probability, length(direction.xz)));
}

// Descending the quadtree keeps the points stratified, which an alias table would not.
fn sampleSky(cells: u32, normal: vec3f, random: vec2f) -> SkySample {
  if (sky.levels == 0u) {
    return evaluateSky(cosineDirection(normal, random), normal);
  }
  var u = random;
  var cell = vec2u(0u);
  var probability = 0.0;
  for (var level = i32(sky.levels) - 1; level >= 0; level--) {
    let quarters = textureLoad(skyCells, cell, cells, level);
    let leftShare = (quarters.x + quarters.z) / dot(quarters, vec4f(1.0));
    let isRight = u.x >= leftShare;
    let column = select(quarters.xz, quarters.yw, isRight);
    let shares = vec2f(leftShare, column.x / (column.x + column.y));
    let isSecond = vec2(isRight, u.y >= shares.y);
    u = min(select(u, u - shares, isSecond) / select(shares, 1.0 - shares, isSecond), vec2f(BELOW_ONE));
    cell = 2u * cell + vec2u(isSecond);
    probability = select(column.x, column.y, isSecond.y);
  }
  let uv = (vec2f(cell) + u) / f32(1u << sky.levels);
  let azimuth = PI * (2.0 * uv.x - 1.0);
  let sinPolar = sin(PI * uv.y);
  let local = vec3f(sinPolar * sin(azimuth), cos(PI * uv.y), -sinPolar * cos(azimuth));
  return SkySample(turnAboutY(local, sky.rotation), panoramaRadiance(uv), cellPdf(probability, sinPolar));
}
