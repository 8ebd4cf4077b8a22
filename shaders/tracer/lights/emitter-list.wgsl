// Two lists in one. x: the cluster of each triangle of the light tree. y: for each object, 1 + the place of its first
// triangle in the former, or 0.
@group(3) @binding(7) var emitterList: texture_2d<u32>;

const EMITTER_LIST_WIDTH = 1024u;
const MAX_AIM_TARGETS = 32u;

// One of the list's first triangles, in world space.
struct AimTarget {
  corner: vec3f,
  edges: mat2x3f,
  normal: vec3f,
}

fn emitterEntry(index: u32) -> vec2u {
  return textureLoad(emitterList, vec2u(index % EMITTER_LIST_WIDTH, index / EMITTER_LIST_WIDTH), 0).xy;
}
