#include "../lights/aim.wgsl"
#include "escape.wgsl"
#include "pool-rays.wgsl"

// A workgroup keeps a pool of several paths for each thread. It traces all their rays, shades all their hits, packs
// those that go on to the left, and fills up with new ones, so that each phase has work for every lane.
// The order within a pool varies from run to run. No result depends on it.

override THREADS = 256u;
// Samples are taken in runs of neighbours, whose first rays share nodes and texels in the cache. Successive runs come
// from different bands of the batch, so that no workgroup gets only the slow part of an image.
const RUN = 256u;
const BANDS = 16u;

// Of the batch, by all workgroups.
@group(0) @binding(3) var<storage, read_write> samplesTaken: atomic<u32>;

struct Round {
  oldPaths: u32,
  shadows: u32,
  firstSample: u32,
  newPaths: u32,
}

// What the last shading left: paths that go on in the low half, and shadow rays in the high half.
var<workgroup> added: atomic<u32>;
var<workgroup> nextRound: Round;

fn slotOfSample(sample: u32) -> u32 {
  let runsPerBand = batch.size / (RUN * BANDS);
  let run = sample / RUN;
  return select(run, run % BANDS * runsPerBand + run / BANDS, run < runsPerBand * BANDS) * RUN + sample % RUN;
}

fn planRound(allowed: u32) -> Round {
  let left = atomicExchange(&added, 0u);
  let room = min(request.poolColumns - (left & 0xffffu), allowed);
  let first = min(atomicAdd(&samplesTaken, room), batch.size);
  return Round(left & 0xffffu, left >> 16u, first, min(room, batch.size - first));
}

fn beginPath(slot: u32, column: u32) {
  let task = loadTask(slot);
  slots[slot] = vec4u();
  var seed = hashPair(frame.seed, request.stream);
  if (request.isWhiteNoise != 0u) {
    seed = hashPair(hashPair(seed, frame.number), task.sample);
  }
  let sequence = startSequence(task.pixel, frame.number, task.sample, task.count, seed);
  let ray = pathCameraRay(sequence, task.pixel);
  path = Path();
  path.sequence = sequence;
  path.slot = slot;
  path.pixel = task.pixel;
  path.throughput = vec3f(1.0);
  path.receiver = Receiver(ray.origin, ray.direction, 0.0);
  path.direction = ray.direction;
  path.cone = cameraCone();
  path.medium = NO_INDEX;
  isPathMonochrome = false;
  storePath(column, 0u, CLOSEST_UNCULLED_HIT);
}

fn shadePath(nearest: Nearest) {
  var shadow: Ray;
  if (nearest.triangle != NO_INDEX) {
    shadow = scatter(hitOf(Ray(path.receiver.position, path.direction, FAR), nearest));
  } else {
    shadow = escape();
  }
  if (any(bitcast<vec4u>(path.sum) != vec4u())) {
    addToResult(path.slot, path.sum);
  }
  var goesOn = maxComponent(path.throughput) > 0.0;
  var query = CLOSEST_HIT;
  // The last ray of a path can only find an emitter or the background.
  let isLastRay = goesOn && vertexIndex() + 1u == request.bounces;
  if (isLastRay && !HAS_UNLIT && !mayHitEmitter(path.receiver.position, path.direction)) {
    query = ANY_HIT;
    goesOn = canEscapeCount();
  }
  let castsShadow = shadow.tMax > 0.0;
  let before = atomicAdd(&added, u32(goesOn) | (u32(castsShadow) << 16u));
  if (goesOn) {
    storePath(before & 0xffffu, path.step + 2u, query);
  }
  if (castsShadow) {
    storeShadowRay(before >> 16u, shadow);
  }
}

@compute @workgroup_size(THREADS)
fn main(
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) pools: vec3u,
  @builtin(local_invocation_index) thread: u32,
) {
  poolStart = (request.blocksPerBatch << BLOCK_BITS) + workgroup.x * POOL_ROWS * request.poolColumns;
  // Half as much again as its share, so that none runs for long on a GPU that runs only a few at a time.
  var allowed = 3u * batch.size / (2u * pools.x) + 1u;
  loop {
    if (thread == 0u) {
      nextRound = planRound(allowed);
      atomicStore(&raysTaken, 0u);
    }
    let plan = workgroupUniformLoad(&nextRound);
    let paths = plan.oldPaths + plan.newPaths;
    if (paths + plan.shadows == 0u) {
      break;
    }
    allowed -= plan.newPaths;
    for (var i = thread; i < plan.newPaths; i += THREADS) {
      beginPath(slotOfSample(plan.firstSample + i), plan.oldPaths + i);
    }
    storageBarrier();
    tracePool(paths, plan.shadows);
    storageBarrier();
    for (var first = 0u; first < paths; first += THREADS) {
      let nearest = loadPath(min(first + thread, paths - 1u));
      // Paths are stored over those that have been loaded.
      storageBarrier();
      if (first + thread < paths) {
        shadePath(nearest);
      }
    }
    storageBarrier();
    workgroupBarrier();
  }
}
