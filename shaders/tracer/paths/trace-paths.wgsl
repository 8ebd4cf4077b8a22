#include "../lights/aim.wgsl"
#include "escape.wgsl"
#include "pool-rays.wgsl"

// A workgroup keeps a pool of several paths for each thread. It traces all their rays, shades all their hits, packs
// those that go on to the left, and fills up with new ones, so that each phase has work for every lane.
// The order within a pool varies from run to run. No result depends on it.

override THREADS = 256u;
// The samples of a batch are dealt to the workgroups in runs of this many.
const RUN = 32u;

// What the last shading left: paths that go on in the low half, and shadow rays in the high half.
var<workgroup> added: atomic<u32>;
var<workgroup> lastAdded: u32;

// Each deal starts one workgroup further on, so that none keeps getting the same column of the image.
fn slotOfSample(sample: u32, workgroup: u32) -> u32 {
  let deal = sample / RUN;
  return (deal * request.pools + (workgroup + deal) % request.pools) * RUN + sample % RUN;
}

fn samplesOfWorkgroup(workgroup: u32) -> u32 {
  let inFullDeals = batch.size / (RUN * request.pools) * RUN;
  return inFullDeals + min(batch.size - min(slotOfSample(inFullDeals, workgroup), batch.size), RUN);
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
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  poolStart = (request.blocksPerBatch << BLOCK_BITS) + workgroup.x * POOL_ROWS * request.poolColumns;
  let samples = samplesOfWorkgroup(workgroup.x);
  var begun = 0u;
  loop {
    if (thread == 0u) {
      lastAdded = atomicExchange(&added, 0u);
      atomicStore(&raysTaken, 0u);
    }
    let left = workgroupUniformLoad(&lastAdded);
    let oldPaths = left & 0xffffu;
    let newPaths = min(request.poolColumns - oldPaths, samples - begun);
    if (left == 0u && newPaths == 0u) {
      break;
    }
    for (var i = thread; i < newPaths; i += THREADS) {
      beginPath(slotOfSample(begun + i, workgroup.x), oldPaths + i);
    }
    begun += newPaths;
    let paths = oldPaths + newPaths;
    storageBarrier();
    tracePool(paths, left >> 16u);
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
