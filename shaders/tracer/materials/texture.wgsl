#include "../surface.wgsl"
#include "material.wgsl"

// The flags of the u axis; those of v are shifted left by one.
const TEXTURE_CLAMP = 1u;
const TEXTURE_MIRROR = 4u;
const TEXTURE_NEAREST = 16u;
const TEXTURE_SECOND_UV = 32u;
const TEXTURE_SRGB = 64u;

// Two views of one atlas. Each mip level of each image is a rectangle in it, inside a one-texel repeating border.
@group(2) @binding(2) var atlasLinear: texture_2d_array<f32>;
@group(2) @binding(3) var atlasSrgb: texture_2d_array<f32>;
// At (level, image): x, y and page of the level's first texel.
@group(2) @binding(4) var atlasLevels: texture_2d<u32>;

fn textureAxesWith(texture: MaterialTexture, flag: u32) -> vec2<bool> {
  return (vec2u(texture.flags) & vec2u(flag, flag << 1u)) != vec2u(0u);
}

// In [0, 1].
fn wrappedUv(texture: MaterialTexture, uvSets: vec4f) -> vec2f {
  let given = vec3f(select(uvSets.xy, uvSets.zw, (texture.flags & TEXTURE_SECOND_UV) != 0u), 1.0);
  let uv = vec2f(dot(texture.uRow, given), dot(texture.vRow, given));
  let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
  let tiled = select(fract(uv), mirrored, textureAxesWith(texture, TEXTURE_MIRROR));
  return saturate(select(tiled, uv, textureAxesWith(texture, TEXTURE_CLAMP)));
}

fn atlasTexel(texture: MaterialTexture, uv: vec2f, level: u32) -> vec4f {
  let place = textureLoad(atlasLevels, vec2u(level, texture.image), 0);
  let size = vec2f(max(texture.size >> vec2u(level), vec2u(1u)));
  var position = uv * size;
  let isNearest = level == 0u && (texture.flags & TEXTURE_NEAREST) != 0u;
  position = select(position, min(floor(position) + 0.5, size - 0.5), isNearest);
  // Clamping and mirroring both repeat the edge texel, so they stay clear of the border.
  let isBounded = textureAxesWith(texture, TEXTURE_CLAMP | TEXTURE_MIRROR);
  position = select(position, clamp(position, vec2f(0.5), size - 0.5), isBounded);
  let atlasUv = (vec2f(place.xy) + position) / vec2f(textureDimensions(atlasLinear));
  if ((texture.flags & TEXTURE_SRGB) != 0u) {
    return textureSampleLevel(atlasSrgb, materialSampler, atlasUv, place.z, 0.0);
  }
  return textureSampleLevel(atlasLinear, materialSampler, atlasUv, place.z, 0.0);
}

fn finestTexel(material: u32, slot: u32, uvSets: vec4f) -> vec4f {
  let texture = materials[material].textures[slot];
  return atlasTexel(texture, wrappedUv(texture, uvSets), 0u);
}

// Trilinear, with texels half as wide as the footprint: rays are also spread over the pixel, which does the rest.
fn filteredTexel(surface: Surface, slot: u32, footprint: f32) -> vec4f {
  let texture = materials[surface.material].textures[slot];
  let density = select(surface.uvDensity.x, surface.uvDensity.y, (texture.flags & TEXTURE_SECOND_UV) != 0u);
  let level = min(log2(max(0.5 * footprint * density * texture.texelsPerUv, 1.0)), texture.lastLevel);
  let uv = wrappedUv(texture, surface.uv);
  let finer = atlasTexel(texture, uv, u32(level));
  if (fract(level) == 0.0) {
    return finer;
  }
  return mix(finer, atlasTexel(texture, uv, u32(level) + 1u), fract(level));
}
