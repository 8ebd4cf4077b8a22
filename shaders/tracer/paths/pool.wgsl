#include "../geometry/traverse.wgsl"
#include "../passage.wgsl"
#include "../samples/slots.wgsl"
#include "scatter.wgsl"

// A workgroup's paths and shadow rays, between tracing and shading. It lies in `slots`, after those of the samples,
// as rows with a column for each path or ray, so that neighbouring threads read neighbouring words.

const ORIGIN_ROW = 0u;
const DIRECTION_ROW = 1u;
// The sequence, the step (odd for a shadow ray) and the sample's slot.
const IDENTITY_ROW = 2u;
// Shadow rays have the three rows above too, this much further on.
const SHADOW_ROWS = 3u;
const SHADOW_LIGHT_ROW = 6u;
const THROUGHPUT_ROW = 7u;
const VERTEX_ROW = 8u;
const HIT_ROW = 9u;
const POOL_ROWS = 10u;

// A path's flags. The bits above hold 1 + its medium.
const HAS_TURNED_BACK = 1u;
const IS_MONOCHROME = 2u;
const IS_TRANSLUCENT = 4u;
const MEDIUM_SHIFT = 3u;
// Beside a shadow ray's slot: see lights/pane.wgsl.
const CROSSES_PANES = 0x80000000u;

var<private> poolStart: u32;

fn poolCell(row: u32, column: u32) -> u32 {
  return poolStart + row * request.poolColumns + column;
}

fn loadFloats(row: u32, column: u32) -> vec4f {
  return bitcast<vec4f>(slots[poolCell(row, column)]);
}

fn storeFloats(row: u32, column: u32, values: vec4f) {
  slots[poolCell(row, column)] = bitcast<vec4u>(values);
}

fn addToResult(slot: u32, light: vec4f) {
  slots[slot] = bitcast<vec4u>(bitcast<vec4f>(slots[slot]) + light);
}

fn pathIdentity(step: u32) -> vec4u {
  return vec4u(path.sequence.seed, path.sequence.reversedIndex, step, path.slot);
}

// `step` and `query` are those of the ray to its next vertex.
fn storePath(column: u32, step: u32, query: u32) {
  let flags = select(0u, HAS_TURNED_BACK, path.hasTurnedBack)
    | select(0u, IS_MONOCHROME, HAS_DISPERSION && isPathMonochrome)
    | select(0u, IS_TRANSLUCENT, path.receiver.minCosine == 1.0)
    | ((path.medium + 1u) << MEDIUM_SHIFT);
  // The cone's width can spare its last two bits.
  let widthAndQuery = (bitcast<u32>(path.cone.width) & ~3u) | query;
  storeFloats(ORIGIN_ROW, column, vec4f(path.receiver.position, path.lightOdds));
  slots[poolCell(DIRECTION_ROW, column)] = vec4u(bitcast<vec3u>(path.direction), widthAndQuery);
  slots[poolCell(IDENTITY_ROW, column)] = pathIdentity(step);
  storeFloats(THROUGHPUT_ROW, column, vec4f(path.throughput, path.cone.spread));
  slots[poolCell(VERTEX_ROW, column)] = vec4u(packDirection(path.receiver.normal), flags, path.pixel);
}

// Fills `path`, and gives what its ray hit.
fn loadPath(column: u32) -> Nearest {
  let origin = loadFloats(ORIGIN_ROW, column);
  let direction = loadFloats(DIRECTION_ROW, column);
  let identity = slots[poolCell(IDENTITY_ROW, column)];
  let throughput = loadFloats(THROUGHPUT_ROW, column);
  let vertex = slots[poolCell(VERTEX_ROW, column)];
  let hit = slots[poolCell(HIT_ROW, column)];
  let minCosine = select(OPAQUE_MIN_COSINE, 1.0, (vertex.y & IS_TRANSLUCENT) != 0u);
  path = Path();
  path.sequence = Sequence(identity.x, identity.y);
  path.step = identity.z;
  path.slot = identity.w;
  path.pixel = vertex.zw;
  path.throughput = throughput.rgb;
  path.receiver = Receiver(origin.xyz, unpackDirection(vertex.x), minCosine);
  path.direction = direction.xyz;
  path.lightOdds = origin.w;
  path.cone = RayCone(direction.w, throughput.w);
  path.medium = (vertex.y >> MEDIUM_SHIFT) - 1u;
  path.hasTurnedBack = (vertex.y & HAS_TURNED_BACK) != 0u;
  path.toCover = bitcast<f32>(hit.w);
  if (HAS_DISPERSION) {
    beginPathSpectrum(random1(path.sequence, SPECTRUM_DIMENSION));
    isPathMonochrome = (vertex.y & IS_MONOCHROME) != 0u;
  }
  return Nearest(bitcast<f32>(hit.x), hit.y, hit.z);
}

fn storeShadowRay(column: u32, ray: Ray) {
  let owner = path.slot | select(0u, CROSSES_PANES, path.crossesPanes);
  slots[poolCell(SHADOW_ROWS + ORIGIN_ROW, column)] = vec4u(bitcast<vec3u>(ray.origin), owner);
  storeFloats(SHADOW_ROWS + DIRECTION_ROW, column, vec4f(ray.direction, ray.tMax));
  storeFloats(SHADOW_LIGHT_ROW, column, path.pending);
  if (HAS_COVERAGE) {
    slots[poolCell(SHADOW_ROWS + IDENTITY_ROW, column)] = pathIdentity(path.step + 1u);
  }
}
