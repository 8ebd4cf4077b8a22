// The layout of the tree. docs/geometry.md gives the reasons.

// Up to eight children, each an inner node or one leaf. Bit k of a slot's number says that its child lies towards +k.
// All members are vectors, so that no compiler needs more than five loads.
struct TreeNode {
  // The grid that the children's boxes are rounded to: its low corner, and its cell's size along z.
  grid: vec4f,
  // x, y: the first inner node and the first leaf. Children of a kind are stored together, in slot order.
  // z: a bit a slot in each byte: inner nodes that hold something visible, all inner nodes, and the same for leaves.
  // w: the cell's size along x and y, as the upper 16 bits of two floats.
  children: vec4u,
  // One byte a slot: low planes in xy, high planes in zw.
  planesX: vec4u,
  planesY: vec4u,
  planesZ: vec4u,
}

// Plane q lies at origin + (q - GRID_MARGIN) cells, so that even plane 0 is clear of what it bounds.
const GRID_MARGIN = 0.0625;

// Two triangles with a common edge, (0, 1, 2) and (2, 3, 0), or an instance of another tree.
struct TreeLeaf {
  // A pair: x, y and z of the four corners. An instance: rows of the inverse linear map, and the translation in w.
  rows: mat3x4f,
  object: u32,
  // 4 x the triangle's number + which of its vertices is the corner off the common edge (1 or 3).
  first: u32,
  second: u32,
  // WORLD_PAIR, INSTANCED_PAIR, or the root node of the instanced tree.
  link: u32,
}

const WORLD_PAIR = 0u;
const INSTANCED_PAIR = 0xffffffffu;
const NO_TRIANGLE = 0xffffffffu;
