#include "geometry/load-surface.wgsl"
#include "materials/coverage.wgsl"

// Which surfaces a ray passes as if they were not there. src/tracer/passage.ts picks the objects that may be such.
override HAS_COVERAGE = true;
override HAS_LIT_PANES = true;

// The chance that the surface stops the ray.
fn stoppingChance(point: TrianglePoint) -> f32 {
  if (!HAS_COVERAGE || !materialIs(placements[point.object].material, MATERIAL_MASK | MATERIAL_BLEND)) {
    return 1.0;
  }
  let surface = loadSurfaceCoverage(point);
  return materialCoverage(surface.material, surface.uv, surface.alpha);
}
