#include "../../common/finite.wgsl"
#include "bindings.wgsl"
#include "intersect-boxes.wgsl"
#include "intersect-pair.wgsl"

// Ray queries. The including shader defines `fn passesAlphaTest(point: TrianglePoint) -> bool`.

// The direction need not be of unit length; t is in multiples of it. Hits lie strictly between 0 and tMax.
struct Ray {
  origin: vec3f,
  direction: vec3f,
  tMax: f32,
}

// A miss has the ray's tMax.
struct Hit {
  t: f32,
  point: TrianglePoint,
}

// Leaves that a ray may test between two node tests. With more, the rays that have none wait for those that have many.
override leavesPerStep: u32 = 1u;

const NO_INDEX = 0xffffffffu;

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

fn treeRayOf(origin: vec3f, direction: vec3f) -> TreeRay {
  return TreeRay(origin, direction, boxRayOf(direction), pairRayOf(direction));
}

fn instanceRayOf(ray: Ray, instance: mat3x4f) -> TreeRay {
  let origin = transformVector(instance, ray.origin - translationOf(instance));
  return treeRayOf(origin, transformVector(instance, ray.direction));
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

// `instance` is the leaf through which the ray entered the pair's tree, or NO_INDEX.
fn objectOfPair(leaf: u32, instance: u32) -> u32 {
  return treeLeaves[select(leaf, instance, hasInstances && instance != NO_INDEX)].object;
}

fn pointOnPair(leaf: u32, isSecond: bool, object: u32, sheared: mat2x4f) -> TrianglePoint {
  let triangle = select(treeLeaves[leaf].first, treeLeaves[leaf].second, isSecond);
  return TrianglePoint(object, triangle >> 2u, pairBarycentrics(sheared, isSecond, triangle & 3u));
}

// The least that a ray must remember of its nearest hit; the rest is worked out once, when all rays are in step again.
struct Nearest {
  t: f32,
  // 2 x the leaf, plus 1 for its second triangle.
  triangle: u32,
  instance: u32,
}

fn intersectPair(leaf: u32, instance: u32, ray: TreeRay, nearest: ptr<function, Nearest>) {
  let corners = treeLeaves[leaf].rows;
  let sheared = shearCorners(corners, ray.origin, ray.pairs);
  for (var pierced = piercedTriangles(sheared); pierced != 0u; pierced &= pierced - 1u) {
    let isSecond = pierced == 2u;
    let t = planeDistance(corners, isSecond, ray.origin, ray.direction);
    var isNearer = t > 0.0 && t < (*nearest).t;
    if (hasAlphaTest && isNearer) {
      let object = objectOfPair(leaf, instance);
      if ((placements[object].flags & IS_ALPHA_TESTED) != 0u) {
        isNearer = passesAlphaTest(pointOnPair(leaf, isSecond, object, sheared));
      }
    }
    if (isNearer) {
      *nearest = Nearest(t, 2u * leaf + u32(isSecond), instance);
    }
  }
}

fn findNearest(ray: Ray, anyHit: bool) -> Nearest {
  var nearest = Nearest(ray.tMax, NO_INDEX, NO_INDEX);
  var treeRay = treeRayOf(ray.origin, ray.direction);
  var nodes = rootGroup(0u);
  var leaves = ChildGroup();
  var stackSize = 0u;
  var instance = NO_INDEX;
  var instanceStackSize = 0u;
  loop {
    if (hasChildren(nodes) && !hasChildren(leaves)) {
      let node = treeNodes[takeNearestChild(&nodes, treeRay.boxes.octant)];
      if (hasChildren(nodes)) {
        traversalStack[stackSize] = nodes;
        stackSize++;
      }
      let met = intersectChildren(node, treeRay.origin, treeRay.boxes, nearest.t);
      nodes = ChildGroup(node.children.x, met & 0xffffu);
      leaves = ChildGroup(node.children.y, met >> 16u);
      traversalVisits.x++;
    }

    for (var i = 0u; i < leavesPerStep; i++) {
      if (!hasChildren(leaves)) { break; }
      let leaf = takeNearestChild(&leaves, treeRay.boxes.octant);
      traversalVisits.y++;
      if (hasInstances && instance == NO_INDEX && treeLeaves[leaf].link != WORLD_PAIR) {
        traversalStack[stackSize] = nodes;
        traversalStack[stackSize + 1u] = leaves;
        stackSize += 2u;
        instanceStackSize = stackSize;
        instance = leaf;
        treeRay = instanceRayOf(ray, treeLeaves[leaf].rows);
        nodes = rootGroup(treeLeaves[leaf].link);
        leaves = ChildGroup();
      } else {
        intersectPair(leaf, instance, treeRay, &nearest);
      }
    }
    if (anyHit && nearest.triangle != NO_INDEX) { break; }

    if (hasInstances && instance != NO_INDEX && stackSize == instanceStackSize) {
      if (!hasChildren(nodes) && !hasChildren(leaves)) {
        stackSize -= 2u;
        nodes = traversalStack[stackSize];
        leaves = traversalStack[stackSize + 1u];
        instance = NO_INDEX;
        treeRay = treeRayOf(ray.origin, ray.direction);
      }
    }
    if (!hasChildren(nodes) && !hasChildren(leaves)) {
      if (stackSize == 0u) { break; }
      stackSize--;
      nodes = traversalStack[stackSize];
    }
  }
  return nearest;
}

fn isTraceable(ray: Ray) -> bool {
  let isFiniteRay = all(areFinite(vec4f(ray.origin, 0.0)) & areFinite(vec4f(ray.direction, 0.0)));
  // Positive and not NaN.
  let hasLength = bitcast<u32>(ray.tMax) - 1u < 0x7f800000u;
  return isFiniteRay && hasLength && largestComponent(abs(ray.direction)) > 1e-18;
}

// With `anyHit` the search stops at the first hit that it finds, and only `isHit` and `t` of the result have meaning.
fn traceRay(ray: Ray, anyHit: bool) -> Hit {
  let miss = Hit(ray.tMax, TrianglePoint(NO_INDEX, 0u, vec2f()));
  if (!isTraceable(ray)) { return miss; }
  let nearest = findNearest(ray, anyHit);
  if (nearest.triangle == NO_INDEX) { return miss; }
  if (anyHit) { return Hit(nearest.t, TrianglePoint()); }

  var treeRay = treeRayOf(ray.origin, ray.direction);
  if (hasInstances && nearest.instance != NO_INDEX) {
    treeRay = instanceRayOf(ray, treeLeaves[nearest.instance].rows);
  }
  let leaf = nearest.triangle >> 1u;
  let sheared = shearCorners(treeLeaves[leaf].rows, treeRay.origin, treeRay.pairs);
  let object = objectOfPair(leaf, nearest.instance);
  return Hit(nearest.t, pointOnPair(leaf, (nearest.triangle & 1u) != 0u, object, sheared));
}

fn isHit(hit: Hit) -> bool {
  return hit.point.object != NO_INDEX;
}

fn traceClosest(ray: Ray) -> Hit {
  return traceRay(ray, false);
}

fn isOccluded(ray: Ray) -> bool {
  return isHit(traceRay(ray, true));
}
