#include "../geometry/traverse.wgsl"
#include "pane.wgsl"
#include "sample-light.wgsl"

// Measures how often each kind of light reaches what the camera sees, directly and after one bounce, so that paths
// waste no shadow rays on the sky outside a closed room. The workgroup's y is the kind.

// The words of a LightVisibility.
struct ProbeCounts {
  tried: array<atomic<u32>, 4>,
  arrived: array<atomic<u32>, 4>,
}

@group(0) @binding(1) var<storage, read_write> lightVisibility: ProbeCounts;

var<private> crossesPanes: bool;

fn passesAlphaTest(point: TrianglePoint) -> bool {
  return !(crossesPanes && isPane(point)) && stoppingChance(point) > 0.5;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let kind = id.y;
  let sequence = Sequence(kind, reverseBits(id.x));
  let camera = toWorld(viewRay(vec2u(0u), random2(sequence, 0u) * vec2f(frame.size) - 0.5, vec2f(0.0)));
  var ray = Ray(camera.origin, camera.direction, FAR);
  let surfaces = select(1u, 2u, random1(sequence, 1u) < 0.5);
  for (var step = 0u; step <= surfaces; step++) {
    let hit = traceRay(ray, select(select(CLOSEST_HIT, ANY_HIT, step == surfaces), CLOSEST_UNCULLED_HIT, step == 0u));
    if (step == surfaces) {
      atomicAdd(&lightVisibility.tried[kind], 1u);
      atomicAdd(&lightVisibility.arrived[kind], u32(!isHit(hit)));
    }
    if (step == surfaces || !isHit(hit)) {
      return;
    }
    let surface = loadSurface(hit.point);
    let normal = faceForward(surface.geometricNormal, ray.direction, surface.geometricNormal);
    let origin = offsetRayOrigin(surface, normal);
    let u = random2(sequence, 2u + step);
    ray = Ray(origin, cosineDirection(normal, u), FAR);
    if (step + 1u == surfaces) {
      let receiver = Receiver(surface.position, normal, 0.0);
      let light = sampleLight(receiver, weighLights(receiver, vec3f(vec3u(kind) == vec3u(0u, 1u, 2u))), u);
      if (light.pdf == 0.0 || dot(light.direction, normal) <= 0.0) {
        return;
      }
      crossesPanes = light.isPunctual;
      ray = shadowRay(origin, surface.position, light);
    }
  }
}
