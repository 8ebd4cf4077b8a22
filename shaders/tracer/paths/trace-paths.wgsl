#include "../geometry/traverse.wgsl"
#include "../lights/pane.wgsl"
#include "escape.wgsl"
#include "scatter.wgsl"

// Each surface that a ray crosses gets a dimension of its own, so that layers stop it independently.
fn passesAlphaTest(point: TrianglePoint) -> bool {
  let coverage = stoppingChance(point);
  if (path.crossesPanes && isPane(point)) {
    path.pending *= vec4f(mix(vec3f(1.0), paneTransmittance(point, normalize(search.ray.direction)), coverage), 1.0);
    return false;
  }
  if (coverage == 0.0 || coverage == 1.0) {
    return coverage == 1.0;
  }
  return random1(path.sequence, hashPair(point.object + (path.step << 24u), point.triangle)) < coverage;
}

fn beginPath(task: SampleTask) {
  let seed = hashPair(frame.seed, request.stream);
  path.sequence = startSequence(task.pixel, frame.number, task.sample, task.count, seed);
  let ray = pathCameraRay(path.sequence, task.pixel);
  path.pixel = task.pixel;
  path.receiver.position = ray.origin;
  path.direction = ray.direction;
  path.throughput = vec3f(1.0);
  path.cone = cameraCone();
  path.medium = NO_INDEX;
  beginPathSpectrum(random1(path.sequence, SPECTRUM_DIMENSION));
}

// Rays to vertices and shadow rays take turns at one call of the traversal. A path without a shadow ray sits that turn
// out, so that the lanes of a wave always trace the same kind of ray and shade together.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let slot = id.x;
  if (slot >= batch.size) {
    return;
  }
  beginPath(loadTask(slot));
  var ray = Ray(path.receiver.position, path.direction, FAR);
  for (; vertexIndex() <= request.bounces; path.step++) {
    let isShadowRay = (path.step & 1u) != 0u;
    let onlySkyMatters = vertexIndex() == request.bounces && lightCounts.emissiveObjects == 0u && !HAS_UNLIT;
    let closest = select(CLOSEST_HIT, CLOSEST_UNCULLED_HIT, path.step == 0u);
    let nearest = findNearest(ray, select(closest, ANY_HIT, isShadowRay || (onlySkyMatters && path.step > 0u)));
    let isBlocked = nearest.triangle != NO_INDEX;
    path.crossesPanes = false;
    if (isShadowRay) {
      path.sum += select(path.pending, vec4f(0.0), isBlocked);
      if (!(maxComponent(path.throughput) > 0.0)) {
        break;
      }
      ray = Ray(path.receiver.position, path.direction, FAR);
    } else if (!isBlocked) {
      ray = escape();
    } else if (onlySkyMatters) {
      break;
    } else {
      path.pending = vec4f(0.0);
      ray = scatter(hitOf(ray, nearest));
    }
  }
  slots[slot] = bitcast<vec4u>(path.sum);
}
