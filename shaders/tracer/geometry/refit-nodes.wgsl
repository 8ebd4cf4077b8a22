#include "job.wgsl"
#include "placement.wgsl"
#include "tree.wgsl"

struct NodeBox {
  low: vec3f,
  high: vec3f,
}

@group(0) @binding(1) var<storage, read> placements: array<Placement>;
@group(0) @binding(2) var<storage, read> treeLeaves: array<TreeLeaf>;
@group(0) @binding(3) var<storage, read> refitOrder: array<u32>;
@group(0) @binding(4) var<storage, read_write> treeNodes: array<TreeNode>;
// Unrounded, so that rounding does not add up from level to level.
@group(0) @binding(5) var<storage, read_write> nodeBoxes: array<NodeBox>;

const EMPTY_BOX = NodeBox(vec3f(3e38), vec3f(-3e38));
// Beyond this the products of the triangle test overflow.
const FARTHEST = 1e12f;

fn isEmpty(box: NodeBox) -> bool {
  return box.low.x > box.high.x;
}

// By bits, so that NaN fails too.
fn isInRange(values: vec4f) -> bool {
  return all((bitcast<vec4u>(values) & vec4u(0x7fffffffu)) < vec4u(bitcast<u32>(FARTHEST)));
}

fn areInRange(rows: mat3x4f) -> bool {
  return isInRange(rows[0]) && isInRange(rows[1]) && isInRange(rows[2]);
}

fn instanceBox(leaf: TreeLeaf) -> NodeBox {
  let rows = placements[leaf.object].rows;
  let box = nodeBoxes[leaf.link];
  if (isEmpty(box) || !areInRange(rows) || all(leaf.rows[0].xyz == vec3f())) { return EMPTY_BOX; }
  let center = transformPoint(rows, 0.5 * (box.low + box.high));
  // The ray is rounded on its way into the instance, so it may hit what lies just outside the exact box.
  let reach = largestComponent(transformExtent(rows, max(abs(box.low), abs(box.high))));
  let radius = transformExtent(rows, 0.5 * (box.high - box.low)) + 1e-6 * reach + 3e-7 * abs(center);
  return NodeBox(center - radius, center + radius);
}

fn leafBox(leaf: TreeLeaf) -> NodeBox {
  if (leaf.link != INSTANCED_PAIR) {
    if ((placements[leaf.object].flags & IS_VISIBLE) == 0u) { return EMPTY_BOX; }
    if (leaf.link != WORLD_PAIR) { return instanceBox(leaf); }
  }
  if (!areInRange(leaf.rows)) { return EMPTY_BOX; }
  let corners = transpose(leaf.rows);
  return NodeBox(
    min(min(corners[0], corners[1]), min(corners[2], corners[3])),
    max(max(corners[0], corners[1]), max(corners[2], corners[3])),
  );
}

fn childBox(node: TreeNode, slot: u32) -> NodeBox {
  let nodeSlots = node.children.z >> 8u;
  let leafSlots = node.children.z >> 24u;
  let bit = 1u << slot;
  if ((nodeSlots & bit) != 0u) { return nodeBoxes[node.children.x + countOneBits(nodeSlots & (bit - 1u))]; }
  if ((leafSlots & bit) != 0u) { return leafBox(treeLeaves[node.children.y + countOneBits(leafSlots & (bit - 1u))]); }
  return EMPTY_BOX;
}

// Rounded up to 16 bits. A flat box gets a thickness, because the triangle test's errors follow its longest side.
fn cellBits(box: NodeBox) -> vec3u {
  let extent = select(box.high - box.low, vec3f(), isEmpty(box));
  let cell = max(extent / 254.5, vec3f(max(0x1p-14f * largestComponent(extent), 1e-25)));
  return (bitcast<vec3u>(cell) + 0xffffu) & vec3u(0xffff0000u);
}

// One thread a node, whose children are done: finds its box, and rounds theirs outwards to its grid.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let thread = jobThread(id, workgroups);
  if (thread >= job.count) { return; }
  let index = refitOrder[job.first + thread];
  var node = treeNodes[index];

  var children: array<NodeBox, 8>;
  var box = EMPTY_BOX;
  for (var slot = 0u; slot < 8u; slot++) {
    children[slot] = childBox(node, slot);
    box = NodeBox(min(box.low, children[slot].low), max(box.high, children[slot].high));
  }
  nodeBoxes[index] = box;

  let cell = cellBits(box);
  var planes = array<vec3u, 4>();
  var occupied = 0u;
  for (var slot = 0u; slot < 8u; slot++) {
    if (isEmpty(children[slot])) { continue; }
    let low = floor((children[slot].low - box.low) / bitcast<vec3f>(cell) + 0.5 * GRID_MARGIN);
    let high = ceil((children[slot].high - box.low) / bitcast<vec3f>(cell) + 1.5 * GRID_MARGIN);
    let shift = vec3u(8u * (slot & 3u));
    planes[slot >> 2u] |= vec3u(low) << shift;
    planes[2u + (slot >> 2u)] |= vec3u(high) << shift;
    occupied |= 0x10001u << slot;
  }
  node.grid = vec4f(select(box.low, vec3f(), isEmpty(box)), bitcast<f32>(cell.z));
  node.children.z = (node.children.z & 0xff00ff00u) | ((node.children.z >> 8u) & occupied);
  node.children.w = cell.x | (cell.y >> 16u);
  node.planesX = vec4u(planes[0].x, planes[1].x, planes[2].x, planes[3].x);
  node.planesY = vec4u(planes[0].y, planes[1].y, planes[2].y, planes[3].y);
  node.planesZ = vec4u(planes[0].z, planes[1].z, planes[2].z, planes[3].z);
  treeNodes[index] = node;
}
