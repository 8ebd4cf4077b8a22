#include "../geometry/traverse.wgsl"
#include "../passage.wgsl"
#include "path-random.wgsl"
#include "queues.wgsl"

var<private> sequence: Sequence;

fn passesAlphaTest(point: TrianglePoint) -> bool {
  return isStoppedBy(point, stoppingChance(point), sequence, 0u);
}

// Begins a batch. Neighbouring camera rays take much the same steps, so each has a thread of its own.
@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let slot = id.x;
  if (slot < MAX_ROUNDS) {
    atomicStore(&queues.counts[slot].paths, select(0u, batch.size, slot == 0u));
    atomicStore(&queues.counts[slot].shadows, 0u);
    atomicStore(&queues.counts[slot].taken, 0u);
  }
  if (slot >= batch.size) {
    return;
  }
  let task = loadTask(slot);
  sequence = startSequence(task.pixel, frame.number, task.sample, task.count, hashPair(frame.seed, request.stream));
  let ray = pathCameraRay(sequence, task.pixel);
  slots[slot] = vec4u();
  slots[cellAt(SEQUENCE_ROW, slot)] = vec4u(sequence.seed, sequence.reversedIndex, 0u, 0u);
  storeFloats(ORIGIN_ROW, slot, vec4f(ray.origin, 0.0));
  storeFloats(DIRECTION_ROW, slot, vec4f(ray.direction, cameraCone().width));
  let pixel = task.pixel.x | (task.pixel.y << 16u);
  let nearest = findNearest(Ray(ray.origin, ray.direction, FAR), CLOSEST_UNCULLED_HIT);
  slots[cellAt(HIT_ROW, slot)] = vec4u(bitcast<u32>(nearest.t), nearest.triangle, nearest.instance, pixel);
}
