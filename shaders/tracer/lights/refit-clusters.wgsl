#include "../../common/color.wgsl"
#include "../../common/finite.wgsl"
#include "../geometry/load-surface.wgsl"
#include "../materials/coverage.wgsl"
#include "../materials/emission.wgsl"
#include "../random.wgsl"
#include "cluster.wgsl"
#include "emitter-list.wgsl"
#include "punctual-list.wgsl"

struct Level {
  start: u32,
  end: u32,
}

@group(0) @binding(0) var<uniform> level: Level;
@group(0) @binding(1) var<storage, read_write> lightClusters: array<LightCluster>;
@group(0) @binding(2) var<storage, read_write> aimTargets: array<AimTarget>;

const TEXTURE_TAPS = 32u;

// The mean luminance of the front and of the back. Should the taps miss a small glowing spot, its triangle is never
// chosen as a light, and the paths that hit it count in full.
fn meanEmission(triangle: Surface, object: u32, index: u32) -> vec2f {
  var surface = triangle;
  let isTextured = materials[surface.material].textureSlots != 0u;
  let taps = select(1u, TEXTURE_TAPS, isTextured);
  var sum = vec2f(0.0);
  for (var i = 0u; i < taps; i++) {
    let u = vec2f((f32(i) + 0.5) / f32(taps), fract(0.5 + 0.618034 * f32(i)));
    let tap = loadSurfaceCoverage(TrianglePoint(object, index, pointInTriangle(u)));
    surface.uv = tap.uv;
    let emitted = luminance(materialEmission(surface, surface.geometricNormal));
    sum += materialCoverage(tap.material, tap.uv, tap.alpha) * emitted;
  }
  return sum / f32(taps) * vec2f(1.0, f32(materialIs(surface.material, MATERIAL_DOUBLE_SIDED)));
}

fn fitTriangle(cluster: ptr<function, LightCluster>) {
  let object = (*cluster).owner;
  let surface = loadSurface(TrianglePoint(object, (*cluster).index, vec2f(1.0 / 3.0)));
  let corners = loadTriangleCorners(object, (*cluster).index);
  let edges = mat3x3f(corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]);
  let place = emitterEntry(object).y - 1u + (*cluster).index;
  if (place < lightCounts.aimTargets) {
    aimTargets[place] = AimTarget(corners[0], mat2x3f(edges[0], -edges[2]), cross(edges[2], edges[0]));
  }
  let emission = meanEmission(surface, object, (*cluster).index);
  (*cluster).center = surface.position;
  (*cluster).variance = (dot(edges[0], edges[0]) + dot(edges[1], edges[1]) + dot(edges[2], edges[2])) / 36.0;
  (*cluster).power = select(0.0, surface.area * (emission.x + emission.y), isObjectVisible(object));
  if (emission.y == 0.0) {
    (*cluster).axis = surface.geometricNormal;
    (*cluster).cosCutoff = 0.0;
  }
}

fn fitPunctual(cluster: ptr<function, LightCluster>) {
  let light = punctualLights[(*cluster).index];
  (*cluster).center = light.position;
  (*cluster).axis = light.axis;
  // A glowing sphere's area is four times that of its outline.
  (*cluster).power = luminance(light.intensity) * select(1.0, 4.0, all(light.axis == vec3f(0.0)));
  (*cluster).cosCutoff = light.cosOuter;
}

fn fitChildren(cluster: ptr<function, LightCluster>) {
  let first = (*cluster).index;
  for (var i = 0u; i < 4u; i++) {
    (*cluster).power += lightClusters[first + i].power;
  }
  let total = max((*cluster).power, 1e-36);
  for (var i = 0u; i < 4u; i++) {
    let child = lightClusters[first + i];
    (*cluster).center += child.power / total * child.center;
    (*cluster).axis += child.power / total * child.axis;
  }
  for (var i = 0u; i < 4u; i++) {
    let child = lightClusters[first + i];
    let offset = child.center - (*cluster).center;
    (*cluster).variance += child.power / total * (child.variance + dot(offset, offset));
  }
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = level.start + id.x;
  if (at >= level.end) {
    return;
  }
  let old = lightClusters[at];
  let dark = LightCluster(vec3f(0.0), 0.0, vec3f(0.0), 0.0, NO_CUTOFF, old.owner, old.index, old.parent);
  var cluster = dark;
  switch (old.owner) {
    case EMPTY_CLUSTER: {}
    case INNER_CLUSTER: { fitChildren(&cluster); }
    case PUNCTUAL_CLUSTER: { fitPunctual(&cluster); }
    default: { fitTriangle(&cluster); }
  }
  // One broken triangle must not spoil all that is above it.
  if (!isFinite(cluster.power + cluster.variance + dot(cluster.center, cluster.center))) {
    cluster = dark;
  }
  lightClusters[at] = cluster;
}
