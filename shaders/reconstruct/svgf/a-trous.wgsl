#include "edge-stopping.wgsl"

// One level of the edge-avoiding wavelet filter, over illumination and its variance.
override STRIDE = 1;

// (1, 4, 6, 4, 1) / 6: the centre weighs 1.
fn kernelWeight(offset: i32) -> f32 {
  return select(select(1.0 / 6.0, 4.0 / 6.0, abs(offset) == 1), 1.0, offset == 0);
}

fn blurredVariance(pixel: vec2i) -> f32 {
  var sum = 0.0;
  for (var i = 0; i < 9; i++) {
    let offset = vec2i(i % 3, i / 3) - 1;
    sum += texelAt(pixel + offset).variance * f32((2 - abs(offset.x)) * (2 - abs(offset.y)));
  }
  return sum / 16.0;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i(id.xy);
  if (!isInFrame(pixel)) {
    return;
  }
  let packed = textureLoad(texels, pixel, 0);
  let centre = unpackTexel(packed);
  if (isBackground(centre) || !isKnown(centre.illumination)) {
    textureStore(filtered, pixel, packed);
    return;
  }
  let slope = slopeAt(pixel, centre);
  let luminanceScale = 1.0 / (settings.luminanceSigma * sqrt(blurredVariance(pixel)) + 1e-6);
  var illumination = centre.illumination;
  var variance = centre.variance;
  var total = 1.0;
  for (var y = -2; y <= 2; y++) {
    for (var x = -2; x <= 2; x++) {
      if (x == 0 && y == 0) {
        continue;
      }
      // Loading without a branch lets the fetches of a row overlap.
      let offset = STRIDE * vec2i(x, y);
      let tap = unpackTexel(textureLoad(texels, clampToFrame(pixel + offset), 0));
      let kernel = kernelWeight(x) * kernelWeight(y) * f32(isInFrame(pixel + offset));
      let weight = kernel * edgeWeight(centre, tap, offset, slope, luminanceScale);
      illumination += weight * tap.illumination;
      variance += weight * weight * tap.variance;
      total += weight;
    }
  }
  textureStore(filtered, pixel, withIllumination(packed, illumination / total, variance / (total * total)));
}
