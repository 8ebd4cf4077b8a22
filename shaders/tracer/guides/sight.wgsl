#include "../geometry/traverse.wgsl"
#include "../materials/appearance.wgsl"
#include "../passage.wgsl"
#include "../view.wgsl"

// Enough for both walls of a hollow glass.
const MAX_CROSSINGS = 4u;

// Where a guide ray met a mirror or clear glass. Directions are packed, as every thread pays for zeroing the list.
struct Crossing {
  point: TrianglePoint,
  // From the crossing before, or the camera.
  distance: f32,
  // 0 for a reflection, else the index of refraction before the surface over that behind it.
  iorRatio: f32,
  normal: u32,
  leaving: u32,
}

// What a guide ray sees, through any mirrors and clear glass.
struct Sight {
  crossings: u32,
  // As in the guide: 0 for the background.
  objectId: u32,
  point: TrianglePoint,
  albedo: vec4f,
  normal: vec3f,
  // Along the last leg.
  distance: f32,
  // Along all legs; for the background, FAR or more.
  length: f32,
}

const GROUND_ID = 0xffffffffu;

// Two lists: that of the ray being followed, and that of the nearest so far.
var<private> crossings: array<Crossing, 2u * MAX_CROSSINGS>;
var<private> coverageThreshold: f32;
// What the pixel's last ray hit first.
var<private> lastFirstHit = NO_HIT;

fn passesAlphaTest(point: TrianglePoint) -> bool {
  return stoppingChance(point) > coverageThreshold;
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
  if (distance < FAR && groundOpacity(ray.origin + distance * ray.direction) > 0.0) {
    (*sight).objectId = GROUND_ID;
    (*sight).normal = vec3f(0.0, 1.0, 0.0);
    (*sight).distance = distance;
    (*sight).length += distance;
  } else {
    // The sky in a mirror is nearer than the sky beside it.
    (*sight).length = select(2.0 * FAR, FAR, (*sight).crossings > 0u);
  }
}

// Writes its crossings from `crossings[first]` on.
fn followSight(camera: CameraRay, first: u32) -> Sight {
  var sight = Sight();
  sight.albedo = vec4f(1.0, 1.0, 1.0, 0.0);
  var ray = Ray(camera.origin, camera.direction, FAR);
  let cone = cameraCone();
  var likely = lastFirstHit;
  loop {
    let hit = traceRayLike(ray, select(CLOSEST_HIT, CLOSEST_UNCULLED_HIT, sight.crossings == 0u), likely);
    likely = NO_HIT;
    if (sight.crossings == 0u) {
      lastFirstHit = search.nearest;
    }
    if (!isHit(hit)) {
      seeBeyondScene(&sight, ray);
      break;
    }
    let surface = loadSurface(hit.point);
    sight.length += hit.t;
    let reached = RayCone(cone.width + cone.spread * sight.length, cone.spread);
    let look = loadAppearance(surface, -ray.direction, coneFootprint(reached, ray.direction, surface.geometricNormal));
    let goesOn = look.isSeeThrough && sight.crossings < MAX_CROSSINGS;
    let color = select(look.albedo, look.throughTint, goesOn);
    sight.albedo = vec4f(sight.albedo.rgb * color, max(sight.albedo.a, look.reactive));
    if (!goesOn) {
      sight.objectId = hit.point.object + 1u;
      sight.point = hit.point;
      sight.normal = look.normal;
      sight.distance = hit.t;
      break;
    }
    let iorRatio = iorRatioAt(surface, look, ray.direction);
    let leaving = packDirection(look.throughDirection);
    crossings[first + sight.crossings] = Crossing(hit.point, hit.t, iorRatio, packDirection(look.normal), leaving);
    ray = Ray(offsetRayOrigin(surface, look.throughDirection), look.throughDirection, FAR);
    sight.crossings++;
  }
  // The normal of the mirror image, which faces the viewer.
  for (var i = sight.crossings; i > 0u; i--) {
    let crossing = crossings[first + i - 1u];
    if (crossing.iorRatio == 0.0) {
      sight.normal = reflect(sight.normal, unpackDirection(crossing.normal));
    }
  }
  return sight;
}
