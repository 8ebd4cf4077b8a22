#include "deformer.wgsl"
#include "job.wgsl"
#include "mesh.wgsl"

@group(0) @binding(1) var<storage, read> placements: array<Placement>;
@group(0) @binding(2) var<storage, read_write> meshData: array<vec4u>;

fn deformerOfThread(thread: u32) -> Deformer {
  var low = 0u;
  var high = arrayLength(&deformers);
  while (high - low > 1u) {
    let middle = (low + high) / 2u;
    if (deformers[middle].firstThread <= thread) { low = middle; } else { high = middle; }
  }
  return deformers[low];
}

// One thread a vertex: applies morph targets, then the skin, and writes the object's own copy of the vertex.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let thread = jobThread(id, workgroups);
  if (thread >= job.count) { return; }
  let deformer = deformerOfThread(thread);
  let vertex = thread - deformer.firstThread;
  let placement = placements[deformer.object];
  let hasTangents = (placement.flags & HAS_TANGENTS) != 0u;
  let rest = deformer.restVertex + vertex * vertexStride(placement);
  let restNormal = unpackDirection(meshData[rest].w);
  let restTangent = unpackDirection(meshData[rest + u32(hasTangents)].z);

  var position = vertexPosition(rest);
  var normal = restNormal;
  var tangent = restTangent;
  for (var i = 0u; i < deformer.morphTargets; i++) {
    let weight = placements[deformer.firstWeight + i].rows[0].x;
    if (weight == 0.0) { continue; }
    position += weight * loadMorphOffset(deformer, vertex, i, 0u);
    normal += weight * loadMorphOffset(deformer, vertex, i, 1u);
    tangent += weight * loadMorphOffset(deformer, vertex, i, 2u);
  }
  if (deformer.influences > 0u) {
    var rows = mat3x4f();
    for (var i = 0u; i < deformer.influences; i++) {
      let influence = loadInfluence(deformer, vertex, i);
      if (influence.weight != 0.0) { rows += influence.weight * placements[influence.placement].rows; }
    }
    position = transformPoint(rows, position);
    normal = transformNormal(rows, normal);
    tangent = transformVector(rows, tangent);
  }

  let posed = placement.firstVertex + vertex * vertexStride(placement);
  meshData[posed] = vec4u(bitcast<vec3u>(position), packDirection(directionOr(normal, restNormal)));
  if (hasTangents) { meshData[posed + 1u].z = packDirection(directionOr(tangent, restTangent)); }
}
