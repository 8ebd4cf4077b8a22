#include "../common/hash.wgsl"
#include "../display/tone-map.wgsl"

// Lays a displayed frame over three's background. As in three's WebGL renderer, they are blended after tone mapping.

struct Backdrop {
  // From a point of the screen, with x and y from -1 to 1 and z = 1, to a direction or to a picture's UV.
  lookupFromScreen: mat4x4f,
  // Linear. It multiplies the picture.
  color: vec3f,
  alpha: f32,
  isPanorama: u32,
  toneMap: u32,
  isPremultiplied: u32,
}

@group(0) @binding(0) var<uniform> backdrop: Backdrop;
// sRGB and premultiplied. It is stretched while its size catches up with the output's.
@group(0) @binding(1) var foreground: texture_2d<f32>;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var pictureSampler: sampler;
@group(0) @binding(4) var output: texture_storage_2d<rgba8unorm, write>;

fn backdropColor(screen: vec2f) -> vec3f {
  const TURN = 6.283185307;
  let lookup = (backdrop.lookupFromScreen * vec4f(screen, 1.0, 0.0)).xyz;
  var uv = vec2f(lookup.x, 1.0 - lookup.y);
  if (backdrop.isPanorama != 0u) {
    let azimuth = atan2(lookup.z, select(lookup.x, 1e-20, lookup.x == 0.0));
    uv = vec2f(0.5 + azimuth / TURN, 2.0 * acos(clamp(normalize(lookup).y, -1.0, 1.0)) / TURN);
  }
  let radiance = backdrop.color * textureSampleLevel(picture, pictureSampler, uv, 0.0).rgb;
  return srgbFromDisplayLinear(toneMap(backdrop.toneMap, clamp(radiance, vec3f(0.0), vec3f(65504.0))));
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(output);
  if (any(id.xy >= size)) {
    return;
  }
  var color = textureLoad(foreground, (2u * id.xy + 1u) * textureDimensions(foreground) / (2u * size), 0);
  let showing = backdrop.alpha * (1.0 - color.a);
  if (showing > 0.0) {
    let screen = (2.0 * (vec2f(id.xy) + 0.5) / vec2f(size) - 1.0) * vec2f(1.0, -1.0);
    color += showing * vec4f(backdropColor(screen), 1.0);
  }
  if (backdrop.isPremultiplied == 0u && color.a > 0.0) {
    color = vec4f(color.rgb / color.a, color.a);
  }
  // Under a step of noise hides the bands of a smooth backdrop, and leaves exact bytes as they are.
  let dither = 0.1 + 0.8 * unitFloat(hashPair(id.x, id.y));
  textureStore(output, id.xy, floor(color * 255.0 + dither) / 255.0);
}
