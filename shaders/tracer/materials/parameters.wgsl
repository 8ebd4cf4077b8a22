#include "directions.wgsl"
#include "texture.wgsl"

// A material at one point, with its textures and vertex colour applied. Normals are on the viewer's side.
struct MaterialPoint {
  baseColor: vec3f,
  metallic: f32,
  roughness: f32,
  specular: f32,
  specularColor: vec3f,
  ior: f32,
  transmission: f32,
  clearcoat: f32,
  clearcoatRoughness: f32,
  sheenColor: vec3f,
  sheenRoughness: f32,
  iridescence: f32,
  iridescenceIor: f32,
  iridescenceThicknessNm: f32,
  anisotropy: f32,
  anisotropyDirection: vec3f,
  geometricNormal: vec3f,
  normal: vec3f,
  clearcoatNormal: vec3f,
  isVolume: bool,
  isBackFace: bool,
  isUnlit: bool,
}

// What the textures give along the tangent, bitangent and normal.
struct TangentSpaceInputs {
  normal: vec3f,
  clearcoatNormal: vec3f,
  anisotropyDirection: vec2f,
}

fn untexturedPoint(material: u32) -> MaterialPoint {
  let factors = &materials[material];
  var point: MaterialPoint;
  point.baseColor = (*factors).baseColor;
  point.metallic = (*factors).metallic;
  point.roughness = (*factors).roughness;
  point.specular = (*factors).specular;
  point.specularColor = (*factors).specularColor;
  point.ior = (*factors).ior;
  point.transmission = select(0.0, (*factors).transmission, HAS_TRANSMISSION);
  point.clearcoat = (*factors).clearcoat;
  point.clearcoatRoughness = (*factors).clearcoatRoughness;
  point.sheenColor = (*factors).sheenColor;
  point.sheenRoughness = (*factors).sheenRoughness;
  point.iridescence = (*factors).iridescence;
  point.iridescenceIor = (*factors).iridescenceIor;
  point.iridescenceThicknessNm = (*factors).iridescenceThicknessNm.y;
  point.anisotropy = select(0.0, (*factors).anisotropy, HAS_ANISOTROPY);
  point.isVolume = isVolume(material);
  point.isUnlit = HAS_UNLIT && materialIs(material, MATERIAL_UNLIT);
  return point;
}

// One loop reads every slot, so the kernel holds the filtering code once, and lanes with different slots read together.
fn applyTextures(point: ptr<function, MaterialPoint>, surface: Surface, footprint: f32) -> TangentSpaceInputs {
  var inputs = TangentSpaceInputs(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 0.0, 1.0), vec2f(1.0, 0.0));
  let factors = &materials[surface.material];
  var slots = select(0u, (*factors).textureSlots & ~(1u << SLOT_EMISSIVE), HAS_TEXTURES);
  for (; slots != 0u; slots &= slots - 1u) {
    let slot = firstTrailingBit(slots);
    let texel = filteredTexel(surface, slot, footprint);
    let vector = 2.0 * texel.xyz - 1.0;
    if (slot == SLOT_BASE_COLOR) { (*point).baseColor *= texel.rgb; }
    if (slot == SLOT_METALLIC_ROUGHNESS) {
      (*point).roughness *= texel.g;
      (*point).metallic *= texel.b;
    }
    if (slot == SLOT_NORMAL) { inputs.normal = vector; }
    if (slot == SLOT_SPECULAR) { (*point).specular *= texel.a; }
    if (slot == SLOT_SPECULAR_COLOR) { (*point).specularColor *= texel.rgb; }
    if (HAS_TRANSMISSION && slot == SLOT_TRANSMISSION) { (*point).transmission *= texel.r; }
    if (slot == SLOT_CLEARCOAT) { (*point).clearcoat *= texel.r; }
    if (slot == SLOT_CLEARCOAT_ROUGHNESS) { (*point).clearcoatRoughness *= texel.g; }
    if (slot == SLOT_CLEARCOAT_NORMAL) { inputs.clearcoatNormal = vector; }
    if (slot == SLOT_SHEEN_COLOR) { (*point).sheenColor *= texel.rgb; }
    if (slot == SLOT_SHEEN_ROUGHNESS) { (*point).sheenRoughness *= texel.a; }
    if (slot == SLOT_IRIDESCENCE) { (*point).iridescence *= texel.r; }
    if (HAS_IRIDESCENCE && slot == SLOT_IRIDESCENCE_THICKNESS) {
      let range = (*factors).iridescenceThicknessNm;
      (*point).iridescenceThicknessNm = mix(range.x, range.y, texel.g);
    }
    if (HAS_ANISOTROPY && slot == SLOT_ANISOTROPY) {
      inputs.anisotropyDirection = vector.xy;
      (*point).anisotropy *= texel.b;
    }
  }
  return inputs;
}

fn mappedNormal(worldFromTangent: mat3x3f, texel: vec3f, scale: f32) -> vec3f {
  if (!HAS_NORMAL_MAPS) {
    return worldFromTangent[2];
  }
  return normalizedOr(worldFromTangent * vec3f(scale * texel.xy, texel.z), worldFromTangent[2]);
}

// Interpolated and mapped normals can face away from a viewer who sees the triangle, which would leave a black rim.
fn turnedToViewer(normal: vec3f, geometricNormal: vec3f, outgoing: vec3f) -> vec3f {
  let lowestCosine = max(0.25 * dot(geometricNormal, outgoing), 1e-5);
  return normalizedOr(normal + max(lowestCosine - dot(normal, outgoing), 0.0) * outgoing, outgoing);
}

fn loadMaterialPoint(surface: Surface, outgoing: vec3f, footprint: f32) -> MaterialPoint {
  var point = untexturedPoint(surface.material);
  let inputs = applyTextures(&point, surface, footprint);
  let factors = &materials[surface.material];
  point.baseColor = saturate(point.baseColor * surface.color.rgb);
  point.isBackFace = dot(surface.geometricNormal, outgoing) < 0.0;
  let side = select(1.0, -1.0, point.isBackFace);
  point.geometricNormal = side * surface.geometricNormal;

  let normal = select(surface.normal, -surface.normal, dot(surface.normal, surface.geometricNormal) < 0.0);
  let tangent = normalizedOr(surface.tangent.xyz - dot(surface.tangent.xyz, normal) * normal, perpendicularTo(normal));
  let frame = side * mat3x3f(tangent, surface.tangent.w * cross(normal, tangent), normal);
  let baseNormal = mappedNormal(frame, inputs.normal, (*factors).normalScale);
  let coatNormal = mappedNormal(frame, inputs.clearcoatNormal, (*factors).clearcoatNormalScale);
  point.normal = turnedToViewer(baseNormal, point.geometricNormal, outgoing);
  point.clearcoatNormal = turnedToViewer(coatNormal, point.geometricNormal, outgoing);

  if (HAS_ANISOTROPY) {
    let turn = (*factors).anisotropyRotation;
    let grain = frame * vec3f(mat2x2f(turn.x, turn.y, -turn.y, turn.x) * inputs.anisotropyDirection, 0.0);
    let inPlane = cross(point.normal, cross(grain, point.normal));
    point.anisotropyDirection = normalizedOr(inPlane, perpendicularTo(point.normal));
  }
  return point;
}
