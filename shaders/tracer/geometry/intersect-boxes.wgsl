#include "placement.wgsl"
#include "tree.wgsl"

// Covers the rounding of a slab distance, and of the triangle test, relative to the distance from the ray's origin.
const SLAB_SLACK = 1e-6;

struct BoxRay {
  inverseDirection: vec3f,
  // Bit k is set if the ray runs towards -k. It meets the slots roughly in the order of `slot ^ octant`.
  octant: u32,
}

fn boxRayOf(direction: vec3f) -> BoxRay {
  let isNegative = direction < vec3f(0.0);
  let size = max(abs(direction), vec3f(1e-18 * largestComponent(abs(direction))));
  let bits = select(vec3u(0u), vec3u(1u, 2u, 4u), isNegative);
  return BoxRay(1.0 / select(size, -size, isNegative), bits.x | bits.y | bits.z);
}

// How many axes turn their bytes into floats by integer conversion. The rest go through halves, which takes more
// instructions, but none on the conversion unit, which NVIDIA GPUs run at an eighth of the rate.
const CONVERTED_AXES = 1u;
const HALF_BIAS = 1024.0;

// The four bytes, plus HALF_BIAS on the axes that go through halves.
fn decodePlanes(bytes: u32, axis: u32) -> vec4f {
  if (axis < CONVERTED_AXES) {
    return vec4f((vec4u(bytes) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu));
  }
  let even = unpack2x16float((bytes & 0x00ff00ffu) | 0x64006400u);
  let odd = unpack2x16float(((bytes >> 8u) & 0x00ff00ffu) | 0x64006400u);
  return vec4f(even.x, odd.x, even.y, odd.y);
}

// Distances as their bits. Those order as the floats do wherever one is positive, which is all that a slab test needs,
// and several GPUs have a three-way minimum for integers only.
fn planeDistances(bytes: u32, axis: u32, step: vec3f, start: vec3f) -> vec4i {
  return bitcast<vec4i>(fma(decodePlanes(bytes, axis), vec4f(step[axis]), vec4f(start[axis])));
}

struct Slabs {
  step: vec3f,
  nearStart: vec3f,
  farStart: vec3f,
  tMax: f32,
}

// `bits` of those of four boxes that the ray meets.
fn intersectFourBoxes(slabs: Slabs, near: vec3u, far: vec3u, bits: vec4u) -> u32 {
  let nearX = planeDistances(near.x, 0u, slabs.step, slabs.nearStart);
  let nearY = planeDistances(near.y, 1u, slabs.step, slabs.nearStart);
  let nearZ = planeDistances(near.z, 2u, slabs.step, slabs.nearStart);
  let farX = planeDistances(far.x, 0u, slabs.step, slabs.farStart);
  let farY = planeDistances(far.y, 1u, slabs.step, slabs.farStart);
  let farZ = planeDistances(far.z, 2u, slabs.step, slabs.farStart);
  let entry = max(max(max(nearX, nearY), nearZ), vec4i(0));
  let exit = min(min(min(farX, farY), farZ), vec4i(bitcast<i32>(slabs.tMax)));
  let met = select(vec4u(0u), bits, entry <= exit);
  return met.x | met.y | met.z | met.w;
}

// Moves each bit of bytes 0 and 2 from `slot` to `slot ^ octant`.
fn inRayOrder(slots: u32, octant: u32) -> u32 {
  let x = ((slots << (octant & 1u)) & 0xaaaaaaaau) | ((slots >> (octant & 1u)) & 0x55555555u);
  let y = ((x << (octant & 2u)) & 0xccccccccu) | ((x >> (octant & 2u)) & 0x33333333u);
  return ((y << (octant & 4u)) & 0xf0f0f0f0u) | ((y >> (octant & 4u)) & 0x0f0f0f0fu);
}

// The node's slot bits, with bytes 0 and 2 narrowed to the children that the ray meets, and put in the ray's order.
fn intersectChildren(node: TreeNode, origin: vec3f, ray: BoxRay, tMax: f32) -> u32 {
  let slots = node.children.z;
  let cell = vec3f(bitcast<vec2f>(vec2u(node.children.w & 0xffff0000u, node.children.w << 16u)), node.grid.w);
  let step = cell * ray.inverseDirection;
  let bias = GRID_MARGIN + select(vec3f(HALF_BIAS), vec3f(0.0), vec3u(0u, 1u, 2u) < vec3u(CONVERTED_AXES));
  let start = fma(node.grid.xyz - origin, ray.inverseDirection, -bias * step);
  let slabs = Slabs(step, start - SLAB_SLACK * abs(start), start + SLAB_SLACK * abs(start), tMax);

  let x = select(node.planesX, node.planesX.zwxy, ray.inverseDirection.x < 0.0);
  let y = select(node.planesY, node.planesY.zwxy, ray.inverseDirection.y < 0.0);
  let z = select(node.planesZ, node.planesZ.zwxy, ray.inverseDirection.z < 0.0);
  let bits = vec4u(0x10001u, 0x20002u, 0x40004u, 0x80008u);
  let met = intersectFourBoxes(slabs, vec3u(x.x, y.x, z.x), vec3u(x.z, y.z, z.z), bits)
    | intersectFourBoxes(slabs, vec3u(x.y, y.y, z.y), vec3u(x.w, y.w, z.w), bits * 16u);
  return inRayOrder(met & slots, ray.octant) | (slots & 0xff00ff00u);
}
