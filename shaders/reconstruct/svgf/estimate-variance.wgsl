#include "edge-stopping.wgsl"

// Where history is too short for its moments to mean much, takes them from 7x7 around.
@group(0) @binding(2) var moments: texture_2d<f32>;

const MIN_FRAMES = 4.0;
// Lets a pixel with no sample of its own, and no neighbour on its surface, take after the others.
const STRANGER_WEIGHT = 1e-6;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let packed = textureLoad(texels, pixel, 0);
  let centre = unpackTexel(packed);
  let own = textureLoad(moments, pixel, 0);
  let known = f32(isKnown(centre.illumination));
  if (own.z >= MIN_FRAMES || (isBackground(centre) && known > 0.0)) {
    textureStore(filtered, pixel, packed);
    return;
  }
  let slope = slopeAt(pixel, centre);
  var illumination = known * centre.illumination;
  // The two moments, and the weights.
  var sums = known * vec3f(own.xy, 1.0);
  for (var i = 0; i < 49; i++) {
    let offset = vec2i(i % 7, i / 7) - 3;
    if (i != 24 && isInFrame(pixel + offset)) {
      let tap = unpackTexel(textureLoad(texels, pixel + offset, 0));
      let least = STRANGER_WEIGHT * (1.0 - known) * f32(isKnown(tap.illumination));
      let weight = max(edgeWeight(centre, tap, offset, slope, 0.0), least);
      illumination += weight * tap.illumination;
      sums += weight * vec3f(textureLoad(moments, pixel + offset, 0).xy, 1.0);
    }
  }
  if (sums.z == 0.0) {
    textureStore(filtered, pixel, packed);
    return;
  }
  let mean = sums.xy / sums.z;
  let variance = max(mean.y - mean.x * mean.x, 0.0) * MIN_FRAMES / max(own.z, 1.0);
  // Only an unknown pixel takes the window's colour: it stops at no change of light, so it would blur shadows.
  illumination = mix(illumination / sums.z, centre.illumination, known);
  textureStore(filtered, pixel, withIllumination(packed, illumination, variance));
}
