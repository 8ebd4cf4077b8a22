#include "bindings.wgsl"

// What an alpha test needs of a surface.
struct SurfaceCoverage {
  uv: vec4f,
  // Of the vertex colour.
  alpha: f32,
  material: u32,
}

fn isObjectVisible(object: u32) -> bool {
  return (placements[object].flags & IS_VISIBLE) != 0u;
}

// In world space, in the primitive's order: clockwise from the front if the object is mirrored.
fn loadTriangleCorners(object: u32, triangle: u32) -> array<vec3f, 3> {
  let placement = placements[object];
  let at = vertexAddresses(placement, triangle);
  return array(
    transformPoint(placement.rows, vertexPosition(at.x)),
    transformPoint(placement.rows, vertexPosition(at.y)),
    transformPoint(placement.rows, vertexPosition(at.z)),
  );
}

// One column for each vertex of a triangle.
struct CornerAttributes {
  uvs: mat3x4f,
  colors: mat3x4f,
  tangents: vec3u,
  tangentSign: f32,
}

fn unpackColor(packed: vec2u) -> vec4f {
  return vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y));
}

fn loadCornerAttributes(at: vec3u, stride: u32) -> CornerAttributes {
  var second = array<vec4u, 3>();
  if (stride > 1u) {
    second = array(meshData[at.x + 1u], meshData[at.y + 1u], meshData[at.z + 1u]);
  }
  // A primitive with one UV set gives it for both.
  var secondUvs = array(second[0].xy, second[1].xy, second[2].xy);
  var colors = mat3x4f(vec4f(1.0), vec4f(1.0), vec4f(1.0));
  if (stride > 2u) {
    let third = array(meshData[at.x + 2u], meshData[at.y + 2u], meshData[at.z + 2u]);
    secondUvs = array(third[0].xy, third[1].xy, third[2].xy);
    colors = mat3x4f(unpackColor(third[0].zw), unpackColor(third[1].zw), unpackColor(third[2].zw));
  }
  let uvs = mat3x4f(
    bitcast<vec4f>(vec4u(second[0].xy, secondUvs[0])),
    bitcast<vec4f>(vec4u(second[1].xy, secondUvs[1])),
    bitcast<vec4f>(vec4u(second[2].xy, secondUvs[2])),
  );
  return CornerAttributes(uvs, colors, vec3u(second[0].z, second[1].z, second[2].z), bitcast<f32>(second[0].w));
}

// Exact where the three are equal.
fn interpolateCorners(corners: mat3x4f, barycentrics: vec2f) -> vec4f {
  return corners[0] + mat2x4f(corners[1] - corners[0], corners[2] - corners[0]) * barycentrics;
}

fn interpolateDirections(packed: vec3u, barycentrics: vec2f) -> vec3f {
  let directions = mat3x3f(unpackDirection(packed.x), unpackDirection(packed.y), unpackDirection(packed.z));
  return directions * vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
}

fn loadSurfaceCoverage(point: TrianglePoint) -> SurfaceCoverage {
  let placement = placements[point.object];
  let corners = loadCornerAttributes(vertexAddresses(placement, point.triangle), vertexStride(placement));
  let alpha = interpolateCorners(corners.colors, point.barycentrics).a;
  return SurfaceCoverage(interpolateCorners(corners.uvs, point.barycentrics), alpha, placement.material);
}

// A bound on how far rounding can put the interpolated point from the plane that `crossPlane` sees.
// `reach` bounds the corners' coordinates before the translation, and `extent` is the size of their box.
fn roundingDistance(surface: Surface, reach: vec3f, translation: vec3f, extent: vec3f) -> f32 {
  const ROUNDING = 0x1p-24f;
  // An instance rounds in its own axes, which mix those of the world.
  let local = select(reach, vec3f(largestComponent(reach)), hasInstances);
  let ofPosition = dot(abs(surface.geometricNormal), 12.0 * local + 4.0 * abs(translation));
  // The cross product of a sliver's edges cancels, which tilts its plane.
  let longest = largestComponent(extent);
  let spread = select(extent, vec3f(longest), hasInstances);
  let ofTilt = min(2.0 * spread.x * (spread.y * spread.z / max(surface.area, 1e-36)), 16384.0 * longest);
  return ROUNDING * (ofPosition + ofTilt + longest);
}

fn loadSurface(point: TrianglePoint) -> Surface {
  let placement = placements[point.object];
  let rows = placement.rows;
  let at = vertexAddresses(placement, point.triangle);
  let vertices = array(meshData[at.x], meshData[at.y], meshData[at.z]);
  let corners = loadCornerAttributes(at, vertexStride(placement));
  let a = bitcast<vec3f>(vertices[0].xyz);
  let b = bitcast<vec3f>(vertices[1].xyz);
  let c = bitcast<vec3f>(vertices[2].xyz);
  let base = transformPoint(rows, a);
  let edges = mat2x3f(transformPoint(rows, b) - base, transformPoint(rows, c) - base);
  let handedness = select(1.0, -1.0, (placement.flags & IS_MIRRORED) != 0u);
  let areaVector = 0.5 * handedness * cross(edges[0], edges[1]);

  var surface: Surface;
  surface.position = base + edges * point.barycentrics;
  surface.geometricNormal = directionOr(areaVector, vec3f(0.0, 1.0, 0.0));
  surface.area = dot(areaVector, surface.geometricNormal);
  surface.material = placement.material;
  surface.color = interpolateCorners(corners.colors, point.barycentrics);
  surface.uv = interpolateCorners(corners.uvs, point.barycentrics);
  let uvEdges = mat2x4f(corners.uvs[1] - corners.uvs[0], corners.uvs[2] - corners.uvs[0]);
  let uvAreas = 0.5 * abs(uvEdges[0].xz * uvEdges[1].yw - uvEdges[0].yw * uvEdges[1].xz);
  surface.uvDensity = sqrt(uvAreas) * inverseSqrt(max(surface.area, 1e-36));

  var normal = surface.geometricNormal;
  if ((placement.flags & HAS_NORMALS) != 0u) {
    let packed = vec3u(vertices[0].w, vertices[1].w, vertices[2].w);
    normal = directionOr(transformNormal(rows, interpolateDirections(packed, point.barycentrics)), normal);
  }
  surface.normal = normal;

  // Without tangents of its own, a triangle has the direction in which u grows, and its bitangent points to lower v.
  let uvWinding = select(1.0, -1.0, uvEdges[0].x * uvEdges[1].y < uvEdges[0].y * uvEdges[1].x);
  var tangent = vec4f(edges * vec2f(uvEdges[1].y, -uvEdges[0].y), -1.0) * uvWinding;
  if ((placement.flags & HAS_TANGENTS) != 0u) {
    let direction = transformVector(rows, interpolateDirections(corners.tangents, point.barycentrics));
    tangent = vec4f(direction, corners.tangentSign);
  }
  let anyTangent = select(vec3f(0.0, normal.z, -normal.y), vec3f(-normal.z, 0.0, normal.x), abs(normal.x) > 0.7);
  let inPlane = cross(cross(normal, tangent.xyz), normal);
  surface.tangent = vec4f(directionOr(inPlane, normalize(anyTangent)), tangent.w * handedness);

  let reach = transformExtent(rows, max(abs(a), max(abs(b), abs(c))));
  let extent = max(abs(edges[0] - edges[1]), max(abs(edges[0]), abs(edges[1])));
  surface.rayOffset = roundingDistance(surface, reach, translationOf(rows), extent);
  return surface;
}

// Where a ray that leaves the surface towards `direction` starts, so that it cannot hit the surface itself.
fn offsetRayOrigin(surface: Surface, direction: vec3f) -> vec3f {
  let side = select(1.0, -1.0, dot(surface.geometricNormal, direction) < 0.0);
  return surface.position + surface.geometricNormal * (side * surface.rayOffset);
}
