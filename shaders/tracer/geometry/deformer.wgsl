#include "placement.wgsl"

// A skinned or morphed object.
struct Deformer {
  object: u32,
  // Its first vertex among those of all deformers.
  firstThread: u32,
  // Where its unposed vertices start in meshData.
  restVertex: u32,
  // Positions in deformData, which has a joint and a weight for each influence of each vertex, and `morphFloats`
  // offsets (position, then normal, then tangent) for each target of each vertex.
  skinData: u32,
  influences: u32,
  morphData: u32,
  morphTargets: u32,
  morphFloats: u32,
  // Positions in placements.
  firstJoint: u32,
  firstWeight: u32,
}

@group(1) @binding(4) var<storage, read> deformers: array<Deformer>;
@group(1) @binding(5) var<storage, read> deformData: array<f32>;

struct Influence {
  placement: u32,
  weight: f32,
}

fn loadInfluence(deformer: Deformer, vertex: u32, index: u32) -> Influence {
  let at = deformer.skinData + 2u * (vertex * deformer.influences + index);
  return Influence(deformer.firstJoint + u32(deformData[at]), deformData[at + 1u]);
}

// `part` is 0 for the position, 1 for the normal and 2 for the tangent.
fn loadMorphOffset(deformer: Deformer, vertex: u32, morphTarget: u32, part: u32) -> vec3f {
  if (3u * part >= deformer.morphFloats) { return vec3f(); }
  let at = deformer.morphData + (vertex * deformer.morphTargets + morphTarget) * deformer.morphFloats + 3u * part;
  return vec3f(deformData[at], deformData[at + 1u], deformData[at + 2u]);
}
