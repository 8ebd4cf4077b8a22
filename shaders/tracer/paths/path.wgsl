#include "../lights/sample-light.wgsl"
#include "../lights/visibility.wgsl"
#include "../samples/slots.wgsl"

@group(0) @binding(2) var<uniform> lightVisibility: LightVisibility;

// The random dimensions: those of the camera, then a block for each vertex.
const PIXEL_DIMENSION = 0u;
const LENS_DIMENSION = 1u;
const SPECTRUM_DIMENSION = 2u;
const LIGHT_DIMENSION = 3u;
const DIRECTION_DIMENSION = 4u;
const LOBE_DIMENSION = 5u;
const DIMENSIONS_PER_VERTEX = 3u;

// The path being shaded. pool.wgsl keeps it while the ray is traced.
struct Path {
  sequence: Sequence,
  slot: u32,
  pixel: vec2u,
  // Twice the number of the vertex.
  step: u32,
  // What this vertex adds: radiance, and how much of a transparent background shows.
  sum: vec4f,
  // What it also adds if its shadow ray arrives.
  pending: vec4f,
  crossesPanes: bool,
  // Zero once the path has ended.
  throughput: vec3f,
  // The last vertex, and the direction that leaves it.
  receiver: Receiver,
  direction: vec3f,
  // The density of sampling a light of importance 1 there, over that of the direction. 0 if no light could be sampled.
  lightOdds: f32,
  cone: RayCone,
  // The material of the volume that the path is in, or NO_INDEX.
  medium: u32,
  // Whether the path has been reflected, and so cannot show the background.
  hasTurnedBack: bool,
  // See cover.wgsl.
  toCover: f32,
}

var<private> path: Path;

fn vertexIndex() -> u32 {
  return path.step / 2u;
}

fn vertexRandom(dimension: u32) -> vec2f {
  return random2(path.sequence, vertexIndex() * DIMENSIONS_PER_VERTEX + dimension);
}

// The power heuristic's weight of a technique, given the other one's density over its own.
fn misWeight(odds: f32) -> f32 {
  let bounded = min(odds, 1e15);
  return 1.0 / (1.0 + bounded * bounded);
}

fn pathCameraRay(sequence: Sequence, pixel: vec2u) -> CameraRay {
  var offsetPx = vec2f(0.0);
  var lens = vec2f(0.0);
  if (view.isAreaSampled != 0u) {
    offsetPx = random2(sequence, PIXEL_DIMENSION) - 0.5;
  }
  if (view.apertureRadius > 0.0) {
    lens = pointOnDisc(random2(sequence, LENS_DIMENSION));
  }
  return toWorld(viewRay(pixel, offsetPx, lens));
}
