#include "escape.wgsl"
#include "scatter.wgsl"

// Each surface that a ray crosses gets a dimension of its own, so that layers stop it independently.
fn passesAlphaTest(point: TrianglePoint) -> bool {
  let coverage = stoppingChance(point);
  if (crossesPane(point)) {
    path.pending *= vec4f(mix(vec3f(1.0), paneTransmittance(point), coverage), 1.0);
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
  let ray = pathCameraRay(task.pixel);
  path.receiver.position = ray.origin;
  path.direction = ray.direction;
  path.throughput = vec3f(1.0);
  path.cone = cameraCone();
  path.medium = NO_INDEX;
  passage = Passage(CAMERA_RAY, ray.direction);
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
    let hit = traceRay(ray, isShadowRay || onlySkyMatters);
    passage = Passage();
    if (isShadowRay) {
      path.sum += select(path.pending, vec4f(0.0), isHit(hit));
      if (!(maxComponent(path.throughput) > 0.0)) {
        break;
      }
      ray = Ray(path.receiver.position, path.direction, FAR);
    } else if (!isHit(hit)) {
      ray = escape(slot);
    } else if (onlySkyMatters) {
      break;
    } else {
      path.pending = vec4f(0.0);
      ray = scatter(hit);
    }
  }
  let result = vec4f(path.sum.rgb, 1.0 - path.sum.a);
  slots[slot] = bitcast<vec4u>(select(vec4f(0.0, 0.0, 0.0, 1.0), result, all(areFinite(result))));
}
