#include "job.wgsl"
#include "mesh.wgsl"
#include "tree.wgsl"

@group(0) @binding(1) var<storage, read> placements: array<Placement>;
@group(0) @binding(2) var<storage, read> meshData: array<vec4u>;
@group(0) @binding(3) var<storage, read> refitOrder: array<u32>;
@group(0) @binding(4) var<storage, read_write> treeLeaves: array<TreeLeaf>;

// The vertex that is `turn` places after the apex of a leaf's triangle.
fn pairCorner(leaf: TreeLeaf, triangle: u32, turn: u32) -> vec3f {
  let placement = placements[leaf.object];
  let position = vertexPosition(vertexAddresses(placement, triangle >> 2u)[((triangle & 3u) + turn) % 3u]);
  return select(transformPoint(placement.rows, position), position, leaf.link == INSTANCED_PAIR);
}

fn pairRows(leaf: TreeLeaf) -> mat3x4f {
  var corners = mat4x3f();
  // One call site, so that a vertex has the same bits in every leaf. A lone triangle repeats its corner 0 as corner 3.
  for (var i = 0u; i < 4u; i++) {
    let isSecond = i == 3u && leaf.second != NO_TRIANGLE;
    corners[i] = pairCorner(leaf, select(leaf.first, leaf.second, isSecond), select(i + 2u, 0u, isSecond));
  }
  return transpose(corners);
}

// All zero, but for the translation, if the transform has no inverse.
fn instanceRows(rows: mat3x4f) -> mat3x4f {
  let size = max(largestComponent(transformExtent(rows, vec3f(1.0))), 1e-30);
  let scaled = rows * (1.0 / size);
  let adjugate = adjugateOf(scaled);
  let volume = dot(scaled[0].xyz, adjugate[0]);
  let inverse = adjugate * select(0.0, 1.0 / (volume * size), abs(volume) > 1e-20);
  return transpose(mat4x3f(inverse[0], inverse[1], inverse[2], translationOf(rows)));
}

// One thread a leaf.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let thread = jobThread(id, workgroups);
  if (thread >= job.count) { return; }
  let index = refitOrder[job.first + thread];
  let leaf = treeLeaves[index];
  if (leaf.link == WORLD_PAIR || leaf.link == INSTANCED_PAIR) {
    treeLeaves[index].rows = pairRows(leaf);
  } else {
    treeLeaves[index].rows = instanceRows(placements[leaf.object].rows);
  }
}
