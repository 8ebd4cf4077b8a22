#include "../../common/finite.wgsl"
#include "intersect-boxes.wgsl"
#include "ray.wgsl"

// Ray queries. The including shader defines `fn passesAlphaTest(point: TrianglePoint) -> bool`.

@group(1) @binding(0) var<storage, read> treeNodes: array<TreeNode>;

const CLOSEST_HIT = 0u;
// The search stops at the first hit that it finds.
const ANY_HIT = 1u;
// The closest hit but for the sides that HAS_CULLED_BACK and HAS_CULLED_FRONT mark, as in a rasteriser.
const CLOSEST_UNCULLED_HIT = 2u;

// Children that are still to be visited: x is the first of their kind, and y half of what intersectChildren gave.
alias ChildGroup = vec2u;

// A group for each level but the first of two trees of MAX_TREE_DEPTH, and two where a ray enters an instance.
// It is private because a local array would be zeroed for every ray.
var<private> traversalStack: array<ChildGroup, 32>;
// Nodes and leaves that this invocation has tested. It costs nothing in a shader that does not read it.
var<private> traversalVisits: vec2u;

// A ray in the space of the tree that it is in.
struct TreeRay {
  origin: vec3f,
  direction: vec3f,
  boxes: BoxRay,
  pairs: PairRay,
}

// A search that goes on a step at a time, so that a kernel can give a thread its next ray while others are mid-way.
struct Search {
  ray: Ray,
  query: u32,
  nearest: Nearest,
  // The nearest culled back that was met. It may lie beyond `nearest`.
  culled: Nearest,
  treeRay: TreeRay,
  nodes: ChildGroup,
  leaves: ChildGroup,
  stackSize: u32,
  instance: u32,
  instanceStackSize: u32,
}

var<private> search: Search;

fn treeRayOf(ray: Ray) -> TreeRay {
  return TreeRay(ray.origin, ray.direction, boxRayOf(ray.direction), pairRayOf(ray.direction));
}

fn hasChildren(group: ChildGroup) -> bool {
  return (group.y & 0xffu) != 0u;
}

fn takeNearestChild(group: ptr<function, ChildGroup>, octant: u32) -> u32 {
  let bits = (*group).y;
  (*group).y = bits & (bits - 1u);
  // Counting bits is one instruction everywhere; firstTrailingBit may be emulated.
  let slot = countOneBits(~bits & (bits - 1u)) ^ octant;
  return (*group).x + countOneBits(bits & ((0x100u << slot) - 0x100u));
}

fn rootGroup(node: u32) -> ChildGroup {
  return ChildGroup(node, 1u);
}

fn isTraceable(ray: Ray) -> bool {
  let isFiniteRay = all(areFinite(vec4f(ray.origin, 0.0)) & areFinite(vec4f(ray.direction, 0.0)));
  // Positive and not NaN.
  let hasLength = bitcast<u32>(ray.tMax) - 1u < 0x7f800000u;
  return isFiniteRay & hasLength & (largestComponent(abs(ray.direction)) > 1e-18);
}

fn beginSearch(ray: Ray, query: u32) {
  let nodes = select(ChildGroup(), rootGroup(0u), isTraceable(ray));
  let nearest = Nearest(ray.tMax, NO_INDEX, NO_INDEX);
  search = Search(ray, query, nearest, nearest, treeRayOf(ray), nodes, ChildGroup(), 0u, NO_INDEX, 0u);
}

fn isSearching() -> bool {
  return hasChildren(search.nodes | search.leaves);
}

fn pushGroup(group: ChildGroup) {
  traversalStack[search.stackSize] = group;
  search.stackSize++;
}

fn popGroup() -> ChildGroup {
  search.stackSize--;
  return traversalStack[search.stackSize];
}

fn visitNode() {
  var nodes = search.nodes;
  let node = treeNodes[takeNearestChild(&nodes, search.treeRay.boxes.octant)];
  if (hasChildren(nodes)) { pushGroup(nodes); }
  let met = intersectChildren(node, search.treeRay.origin, search.treeRay.boxes, search.nearest.t);
  search.nodes = ChildGroup(node.children.x, met & 0xffffu);
  search.leaves = ChildGroup(node.children.y, met >> 16u);
  traversalVisits.x++;
}

fn stopsRay(found: Nearest, sheared: mat2x4f, isClockwise: bool) -> bool {
  let culls = search.query == CLOSEST_UNCULLED_HIT;
  if (!hasAlphaTest && !culls) { return true; }
  let leaf = found.triangle >> 1u;
  let object = objectOfPair(leaf, search.instance);
  let flags = placements[object].flags;
  // An instance's triangles are not mirrored: the ray is.
  let isBack = isClockwise != ((flags & IS_MIRRORED) != 0u && !isInstance(search.instance));
  if (culls && (flags & select(HAS_CULLED_FRONT, HAS_CULLED_BACK, isBack)) != 0u) {
    if (isBack && found.t < search.culled.t) { search.culled = found; }
    return false;
  }
  if (!hasAlphaTest || (flags & IS_ALPHA_TESTED) == 0u) { return true; }
  return passesAlphaTest(pointOnPair(leaf, (found.triangle & 1u) != 0u, object, sheared));
}

fn intersectPair(leaf: u32) {
  let ray = search.treeRay;
  let corners = treeLeaves[leaf].rows;
  let sheared = shearCorners(corners, ray.origin, ray.pairs);
  for (var pierced = piercedTriangles(sheared); pierced != 0u; pierced &= pierced - 1u) {
    let isSecond = pierced == 2u;
    let plane = crossPlane(corners, isSecond, ray.origin, ray.direction);
    let found = Nearest(plane.t, 2u * leaf + u32(isSecond), search.instance);
    if (plane.t > 0.0 && plane.t < search.nearest.t && stopsRay(found, sheared, plane.isClockwise)) {
      search.nearest = found;
    }
  }
}

fn enterInstance(leaf: u32) {
  pushGroup(search.nodes);
  pushGroup(search.leaves);
  search.instanceStackSize = search.stackSize;
  search.instance = leaf;
  search.treeRay = treeRayOf(rayInInstance(search.ray, leaf));
  search.nodes = rootGroup(treeLeaves[leaf].link);
  search.leaves = ChildGroup();
}

fn leaveInstance() {
  search.leaves = popGroup();
  search.nodes = popGroup();
  search.instance = NO_INDEX;
  search.treeRay = treeRayOf(search.ray);
}

fn visitLeaf() {
  var leaves = search.leaves;
  let leaf = takeNearestChild(&leaves, search.treeRay.boxes.octant);
  search.leaves = leaves;
  traversalVisits.y++;
  if (hasInstances && search.instance == NO_INDEX && treeLeaves[leaf].link != WORLD_PAIR) {
    enterInstance(leaf);
  } else {
    intersectPair(leaf);
  }
}

// At most one node and one leaf. Call it only while `isSearching`.
fn stepSearch() {
  if (!hasChildren(search.leaves)) { visitNode(); }
  if (hasChildren(search.leaves)) { visitLeaf(); }
  if (isInstance(search.instance) && search.stackSize == search.instanceStackSize && !isSearching()) {
    leaveInstance();
  }
  if (!isSearching() && search.stackSize > 0u) { search.nodes = popGroup(); }
  if (search.query == ANY_HIT && search.nearest.triangle != NO_INDEX) {
    search.nodes.y = 0u;
    search.leaves.y = 0u;
  }
}

// `likely` is the hit of a similar ray, or a miss. Its leaf is tested first, so that what lies behind is not visited.
fn traceRayLike(ray: Ray, query: u32, likely: Nearest) -> Hit {
  beginSearch(ray, query);
  if (likely.triangle != NO_INDEX && !isInstance(likely.instance) && isSearching()) {
    search.leaves = rootGroup(likely.triangle >> 1u);
  }
  while (isSearching()) { stepSearch(); }
  return hitOf(ray, search.nearest);
}

fn traceRay(ray: Ray, query: u32) -> Hit {
  return traceRayLike(ray, query, NO_HIT);
}
