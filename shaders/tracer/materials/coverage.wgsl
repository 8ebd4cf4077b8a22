#include "texture.wgsl"

// The chance that a ray stops at the surface: 1 when opaque, 0 or 1 for a mask, and alpha when blended.
fn materialCoverage(material: u32, uv: vec4f, vertexAlpha: f32) -> f32 {
  if (!materialIs(material, MATERIAL_MASK | MATERIAL_BLEND)) {
    return 1.0;
  }
  var alpha = materials[material].alpha * vertexAlpha;
  if (HAS_ALPHA_TEXTURES && materialHasTexture(material, SLOT_BASE_COLOR)) {
    alpha *= finestTexel(material, SLOT_BASE_COLOR, uv).a;
  }
  return select(saturate(alpha), f32(alpha >= materials[material].alphaCutoff), materialIs(material, MATERIAL_MASK));
}
