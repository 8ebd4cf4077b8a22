#include "../surface.wgsl"
#include "../view.wgsl"

// The random dimensions: those of the camera, then a block for each vertex.
const PIXEL_DIMENSION = 0u;
const LENS_DIMENSION = 1u;
const SPECTRUM_DIMENSION = 2u;
const LIGHT_DIMENSION = 3u;
const DIRECTION_DIMENSION = 4u;
const LOBE_DIMENSION = 5u;
const DIMENSIONS_PER_VERTEX = 3u;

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

// Each surface that a ray crosses gets a dimension of its own, so that layers stop it independently.
// `step` is even for the ray to a vertex, and odd for that vertex's shadow ray.
fn isStoppedBy(point: TrianglePoint, coverage: f32, sequence: Sequence, step: u32) -> bool {
  return random1(sequence, hashPair(point.object + (step << 24u), point.triangle)) < coverage;
}
