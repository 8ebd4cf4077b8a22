#include "../geometry/load-surface.wgsl"
#include "../materials/fresnel.wgsl"
#include "../materials/microfacets.wgsl"
#include "../materials/texture.wgsl"

// No path can hit a punctual light, and none can sample one through smooth glass, so a sun would never shine through
// a window. Thin, smooth glass bends no ray, so the shadow rays of those lights cross it instead.

// The direction of such a shadow ray while it is traced, else zero.
var<private> paneRayDirection: vec3f;

// As `isClearPane` in src/tracer/lights/punctual-lights.ts.
fn crossesPane(material: u32) -> bool {
  if (!HAS_TRANSMISSION || all(paneRayDirection == vec3f(0.0))) {
    return false;
  }
  let roughness = materials[material].roughness;
  let isSmooth = roughness * roughness < SMALLEST_ALPHA && materials[material].anisotropy == 0.0;
  return isSmooth && materials[material].transmission > 0.0 && !materialIs(material, MATERIAL_VOLUME | MATERIAL_UNLIT);
}

// Of the base layer alone: the whole material would not fit in the registers that traversal leaves.
fn paneTransmittance(point: TrianglePoint, surface: SurfaceCoverage) -> vec3f {
  const SLOTS = (1u << SLOT_BASE_COLOR) | (1u << SLOT_METALLIC_ROUGHNESS) | (1u << SLOT_TRANSMISSION);
  let factors = &materials[surface.material];
  var tint = (*factors).baseColor * (*factors).transmission;
  var metallic = (*factors).metallic;
  for (var slots = select(0u, (*factors).textureSlots & SLOTS, HAS_TEXTURES); slots != 0u; slots &= slots - 1u) {
    let slot = firstTrailingBit(slots);
    let texel = finestTexel(surface.material, slot, surface.uv);
    if (slot == SLOT_METALLIC_ROUGHNESS) {
      metallic *= texel.b;
    } else {
      tint *= select(texel.rrr, texel.rgb, slot == SLOT_BASE_COLOR);
    }
  }
  let corners = loadTriangleCorners(point.object, point.triangle);
  let normal = directionOr(cross(corners[1] - corners[0], corners[2] - corners[0]), paneRayDirection);
  let reflectance = mix(facingReflectance((*factors).ior), 1.0, schlickWeight(abs(dot(normal, paneRayDirection))));
  return tint * (1.0 - metallic) * (1.0 - (*factors).specular * reflectance);
}
