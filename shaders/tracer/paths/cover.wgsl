#include "../geometry/ray.wgsl"
#include "../materials/material.wgsl"
#include "../view.wgsl"

// A single-sided face stops light from both sides, or the sky would flood every room whose walls face inwards. But an
// outline's shell or the back of a label, which the camera sees through, would then leave what it covers in the dark.
// So a surface that lies close under such a cover is lit as if it lay on top of it.

// The widest gap, as shares of the diagonals of the cover's object and of the scene.
const GAP_OF_OBJECT = 0.05;
const GAP_OF_SCENE = 0.01;
// Surfaces that meet the cover more steeply, as a floor meets a wall, are not under it.
const LEAST_COVER_COSINE = 0.5;

// Of either sign.
fn faceNormal(hit: Nearest) -> vec3f {
  var normal = pairNormal(treeLeaves[hit.triangle >> 1u].rows, (hit.triangle & 1u) != 0u);
  if (isInstance(hit.instance)) {
    normal = (treeLeaves[hit.instance].rows * normal).xyz;
  }
  return directionOr(normal, vec3f(0.0));
}

// How far back along a camera ray its hit is lit: to just before the culled back that the ray passed, or 0.
fn distanceToCover(direction: vec3f, hit: Nearest, culled: Nearest) -> f32 {
  if (hit.triangle == NO_INDEX || culled.t >= hit.t) {
    return 0.0;
  }
  let cover = placements[objectOfPair(culled.triangle >> 1u, culled.instance)];
  let normal = faceNormal(hit);
  let gap = (hit.t - culled.t) * abs(dot(normal, direction));
  let isClose = gap < min(GAP_OF_OBJECT * objectDiagonal(cover), GAP_OF_SCENE * view.sceneDiagonal);
  let isParallel = abs(dot(normal, faceNormal(culled))) > LEAST_COVER_COSINE;
  // A lamp that faces a wall lights it from within the gap.
  let isLamp = any(materials[cover.material].emissive != vec3f(0.0));
  return select(0.0, hit.t - 0.9999 * culled.t, isClose && isParallel && !isLamp);
}
