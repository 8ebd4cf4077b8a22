// All that a pose decides. There is one record for each object, then for each joint and each morph weight; those
// use `rows` alone, and a weight only its first number.
struct Placement {
  // Rows of worldFromObject. The identity for a skinned object, whose vertices are posed in world space.
  rows: mat3x4f,
  // Positions in meshData.
  firstTriangle: u32,
  firstVertex: u32,
  material: u32,
  flags: u32,
}

const VERTEX_STRIDE_BITS = 3u;
const HAS_NORMALS = 4u;
const HAS_TANGENTS = 8u;
const IS_VISIBLE = 16u;
const IS_MIRRORED = 32u;
const IS_ALPHA_TESTED = 64u;
const HAS_CULLED_BACK = 128u;
const HAS_CULLED_FRONT = 256u;
// The bits from here up hold 1 + the index of the object's Deformer, or 0.
const DEFORMER_SHIFT = 9u;

// Spelled out so that every kernel rounds alike, and the translation, which may be far larger, rounds once.
fn transformPoint(rows: mat3x4f, point: vec3f) -> vec3f {
  let columns = transpose(rows);
  return fma(columns[2], vec3f(point.z), fma(columns[1], vec3f(point.y), columns[0] * point.x)) + columns[3];
}

fn transformVector(rows: mat3x4f, vector: vec3f) -> vec3f {
  return vec4f(vector, 0.0) * rows;
}

// The largest that each component of a transformed vector can be, if its own are at most `extent`.
fn transformExtent(rows: mat3x4f, extent: vec3f) -> vec3f {
  return transformVector(mat3x4f(abs(rows[0]), abs(rows[1]), abs(rows[2])), extent);
}

fn translationOf(rows: mat3x4f) -> vec3f {
  return transpose(rows)[3];
}

// The inverse of the linear part, times its determinant.
fn adjugateOf(rows: mat3x4f) -> mat3x3f {
  return mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
}

// By the inverse transpose, up to a positive factor.
fn transformNormal(rows: mat3x4f, normal: vec3f) -> vec3f {
  let adjugate = adjugateOf(rows);
  return normal * adjugate * select(1.0, -1.0, dot(rows[0].xyz, adjugate[0]) < 0.0);
}

fn largestComponent(vector: vec3f) -> f32 {
  return max(vector.x, max(vector.y, vector.z));
}

// Works where the squared length would underflow.
fn directionOr(vector: vec3f, fallback: vec3f) -> vec3f {
  let largest = largestComponent(abs(vector));
  return select(fallback, normalize(vector / max(largest, 1e-36)), largest > 1e-36);
}
