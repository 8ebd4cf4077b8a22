// What geometry, materials and lights say to one another. All is in world space.

// A point on a triangle of `Scene.objects[object]`, numbered as in its primitive.
struct TrianglePoint {
  object: u32,
  triangle: u32,
  // The weights of the second and third vertex.
  barycentrics: vec2f,
}

// Normals point to the triangle's front, as glTF defines it, mirrored nodes included.
struct Surface {
  position: vec3f,
  geometricNormal: vec3f,
  // Interpolated, of unit length, before any normal map.
  normal: vec3f,
  // xyz of unit length, and the bitangent's sign.
  tangent: vec4f,
  // Two UV sets, xy and zw.
  uv: vec4f,
  // For each set, sqrt(UV area / world area) of the triangle: UV units to a world unit.
  uvDensity: vec2f,
  color: vec4f,
  area: f32,
  material: u32,
  // How far along the geometric normal a ray must start to clear the rounding errors of this triangle.
  rayOffset: f32,
}
