#include "placement.wgsl"

// Reads `meshData: array<vec4u>`, which the including shader declares. A triangle is one element: three vertex numbers.
// A primitive's first triangle also has, in w, the diagonal of the box around its unposed vertices.
// A vertex is one to three: (position, normal), (first UV, tangent, its sign), (second UV, colour as four halves).

// Where the triangle's vertices start in meshData.
fn vertexAddresses(placement: Placement, triangle: u32) -> vec3u {
  return placement.firstVertex + meshData[placement.firstTriangle + triangle].xyz * vertexStride(placement);
}

// In world space, at the placement's largest scale.
fn objectDiagonal(placement: Placement) -> f32 {
  let rows = placement.rows;
  let scale = max(length(rows[0].xyz), max(length(rows[1].xyz), length(rows[2].xyz)));
  return scale * bitcast<f32>(meshData[placement.firstTriangle].w);
}

fn vertexStride(placement: Placement) -> u32 {
  return placement.flags & VERTEX_STRIDE_BITS;
}

fn vertexPosition(address: u32) -> vec3f {
  return bitcast<vec3f>(meshData[address].xyz);
}

// Directions are points of an unfolded octahedron, 16 bits a coordinate.
fn unpackDirection(packed: u32) -> vec3f {
  let point = unpack2x16snorm(packed);
  let z = 1.0 - abs(point.x) - abs(point.y);
  return normalize(vec3f(point + select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0)) * min(z, 0.0), z));
}

fn packDirection(direction: vec3f) -> u32 {
  let point = direction.xy / dot(abs(direction), vec3f(1.0));
  let folded = (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
  return pack2x16snorm(select(point, folded, direction.z < 0.0));
}
