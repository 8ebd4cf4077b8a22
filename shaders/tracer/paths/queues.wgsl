#include "../geometry/ray.wgsl"
#include "../random.wgsl"
#include "../samples/slots.wgsl"

// What the kernels of a batch hand to one another. In round n, rays find vertex n of each path, which is then shaded.

struct Round {
  index: u32,
}

// The rays that a round traces, counted as the round before adds them.
struct RoundCounts {
  paths: atomic<u32>,
  shadows: atomic<u32>,
  taken: atomic<u32>,
}

const MAX_ROUNDS = 66u;

struct Queues {
  counts: array<RoundCounts, MAX_ROUNDS>,
  // The slots of the paths that go on: one list for even rounds, and one for odd.
  paths: array<u32>,
}

@group(0) @binding(6) var<uniform> thisRound: Round;
@group(0) @binding(7) var<storage, read_write> queues: Queues;

// `slots` goes on with these rows, each as long as a full batch. A path keeps its column for life.
const ORIGIN_ROW = 1u;
const DIRECTION_ROW = 2u;
const THROUGHPUT_ROW = 3u;
const SEQUENCE_ROW = 4u;
const HIT_ROW = 5u;
// Shadow rays last one round, and are packed to the left.
const SHADOW_ORIGIN_ROW = 6u;
const SHADOW_DIRECTION_ROW = 7u;
const SHADOW_LIGHT_ROW = 8u;

// Beside a shadow ray's slot: see lights/pane.wgsl.
const CROSSES_PANES = 0x80000000u;

fn cellAt(row: u32, column: u32) -> u32 {
  return row * (request.blocksPerBatch << BLOCK_BITS) + column;
}

fn loadFloats(row: u32, column: u32) -> vec4f {
  return bitcast<vec4f>(slots[cellAt(row, column)]);
}

fn storeFloats(row: u32, column: u32, values: vec4f) {
  slots[cellAt(row, column)] = bitcast<vec4u>(values);
}

fn queuedPath(roundIndex: u32, place: u32) -> u32 {
  return queues.paths[cellAt(roundIndex & 1u, place)];
}

fn loadSequence(slot: u32) -> Sequence {
  let words = slots[cellAt(SEQUENCE_ROW, slot)];
  return Sequence(words.x, words.y);
}

fn addToResult(slot: u32, light: vec4f) {
  storeFloats(0u, slot, loadFloats(0u, slot) + light);
}
