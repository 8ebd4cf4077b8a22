#include "fresnel.wgsl"
#include "texture.wgsl"

// Radiance towards `outgoing`. It reads the finest level, so that light samples and hits agree. An unlit material
// emits nothing: its colour is `Bsdf.unlitColor`.
fn materialEmission(surface: Surface, outgoing: vec3f) -> vec3f {
  let material = surface.material;
  var radiance = materials[material].emissive;
  let isLitSide = dot(surface.geometricNormal, outgoing) > 0.0 || materialIs(material, MATERIAL_DOUBLE_SIDED);
  if (!isLitSide || all(radiance == vec3f(0.0))) {
    return vec3f(0.0);
  }
  if (HAS_EMISSIVE_TEXTURES && materialHasTexture(material, SLOT_EMISSIVE)) {
    radiance *= finestTexel(material, SLOT_EMISSIVE, surface.uv).rgb;
  }
  if (HAS_CLEARCOAT) {
    var coat = materials[material].clearcoat;
    if (HAS_EMISSIVE_TEXTURES && materialHasTexture(material, SLOT_CLEARCOAT)) {
      coat *= finestTexel(material, SLOT_CLEARCOAT, surface.uv).r;
    }
    radiance *= 1.0 - coat * mix(CLEARCOAT_REFLECTANCE, 1.0, schlickWeight(abs(dot(surface.normal, outgoing))));
  }
  return radiance;
}
