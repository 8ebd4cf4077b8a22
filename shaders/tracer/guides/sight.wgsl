#include "../geometry/load-surface.wgsl"
#include "../geometry/traverse.wgsl"
#include "../materials/appearance.wgsl"
#include "../materials/coverage.wgsl"
#include "../view.wgsl"

// Both walls of a hollow glass, and what is behind it.
const MAX_SIGHT_VERTICES = 5u;

struct SightVertex {
  point: TrianglePoint,
  // From the vertex before.
  distance: f32,
  normal: vec3f,
  // Of the ray that goes on: 0 for a reflection, else the index of refraction before the surface over that behind it.
  iorRatio: f32,
  leaving: vec3f,
}

// What a guide ray sees, through any mirrors and clear glass.
struct Sight {
  // See-through surfaces on the way. Their vertices are followed by that of the surface seen, if there is one.
  crossings: u32,
  // As in the guide: 0 for the background.
  objectId: u32,
  albedo: vec4f,
  normal: vec3f,
  // Along the last leg.
  distance: f32,
  // Along all legs; for the background, FAR or more.
  length: f32,
}

const GROUND_ID = 0xffffffffu;

// Two lists: that of the ray being followed, and that of the nearest so far.
var<private> sightVertices: array<SightVertex, 2u * MAX_SIGHT_VERTICES>;
var<private> coverageThreshold: f32;

fn passesAlphaTest(point: TrianglePoint) -> bool {
  let surface = loadSurfaceCoverage(point);
  return materialCoverage(surface.material, surface.uv, surface.alpha) > coverageThreshold;
}

fn iorRatioAt(surface: Surface, appearance: Appearance, direction: vec3f) -> f32 {
  if (!appearance.isRefraction || !isVolume(surface.material)) {
    return f32(appearance.isRefraction);
  }
  let ior = max(materials[surface.material].ior, 1.0);
  return select(1.0 / ior, ior, dot(direction, surface.geometricNormal) > 0.0);
}

fn seeBeyondScene(sight: ptr<function, Sight>, ray: Ray) {
  let distance = groundDistance(ray.origin, ray.direction);
  let fromCenter = ray.origin + min(distance, 1e18) * ray.direction - view.groundCenter;
  if (distance < FAR && dot(fromCenter, fromCenter) < view.groundRadius * view.groundRadius) {
    (*sight).objectId = GROUND_ID;
    (*sight).normal = vec3f(0.0, 1.0, 0.0);
    (*sight).distance = distance;
    (*sight).length += distance;
  } else {
    // The sky in a mirror is nearer than the sky beside it.
    (*sight).length = select(2.0 * FAR, FAR, (*sight).crossings > 0u);
  }
}

// Writes its vertices from `sightVertices[first]` on.
fn followSight(camera: CameraRay, first: u32) -> Sight {
  var sight = Sight();
  sight.albedo = vec4f(1.0, 1.0, 1.0, 0.0);
  var ray = Ray(camera.origin, camera.direction, FAR);
  let cone = cameraCone();
  loop {
    let hit = traceClosest(ray);
    if (!isHit(hit)) {
      seeBeyondScene(&sight, ray);
      break;
    }
    let surface = loadSurface(hit.point);
    sight.length += hit.t;
    let reached = RayCone(cone.width + cone.spread * sight.length, cone.spread);
    let look = loadAppearance(surface, -ray.direction, coneFootprint(reached, ray.direction, surface.geometricNormal));
    let iorRatio = iorRatioAt(surface, look, ray.direction);
    sightVertices[first + sight.crossings] = SightVertex(hit.point, hit.t, look.normal, iorRatio, look.throughDirection);
    let goesOn = look.isSeeThrough && sight.crossings + 1u < MAX_SIGHT_VERTICES;
    let color = select(look.albedo, look.throughTint, goesOn);
    sight.albedo = vec4f(sight.albedo.rgb * color, max(sight.albedo.a, look.reactive));
    if (!goesOn) {
      sight.objectId = hit.point.object + 1u;
      sight.normal = look.normal;
      sight.distance = hit.t;
      break;
    }
    ray = Ray(offsetRayOrigin(surface, look.throughDirection), look.throughDirection, FAR);
    sight.crossings++;
  }
  // The normal of the mirror image, which faces the viewer.
  for (var i = sight.crossings; i > 0u; i--) {
    let vertex = sightVertices[first + i - 1u];
    sight.normal = select(sight.normal, reflect(sight.normal, vertex.normal), vertex.iorRatio == 0.0);
  }
  return sight;
}
