#include "geometry/load-surface.wgsl"
#include "materials/coverage.wgsl"

// Which surfaces a ray passes as if they were not there. src/tracer/passage.ts picks the objects that may be such.
override HAS_COVERAGE = true;
override HAS_LIT_PANES = true;

const PLAIN_RAY = 0u;
// It does not see the back of single-sided surfaces, as in a rasteriser. To all other rays they are solid.
const CAMERA_RAY = 1u;
// It crosses clear panes: see lights/pane.wgsl.
const PUNCTUAL_SHADOW_RAY = 2u;

// Of the ray being traced. Plain rays need no direction.
struct Passage {
  kind: u32,
  direction: vec3f,
}

var<private> passage: Passage;

fn isCulled(point: TrianglePoint) -> bool {
  if (passage.kind != CAMERA_RAY) {
    return false;
  }
  let material = placements[point.object].material;
  if (materialIs(material, MATERIAL_DOUBLE_SIDED) || materials[material].transmission > 0.0) {
    return false;
  }
  return dot(loadSurface(point).geometricNormal, passage.direction) > 0.0;
}

// The chance that the surface stops the ray.
fn stoppingChance(point: TrianglePoint) -> f32 {
  if (isCulled(point)) {
    return 0.0;
  }
  if (!HAS_COVERAGE || !materialIs(placements[point.object].material, MATERIAL_MASK | MATERIAL_BLEND)) {
    return 1.0;
  }
  let surface = loadSurfaceCoverage(point);
  return materialCoverage(surface.material, surface.uv, surface.alpha);
}
