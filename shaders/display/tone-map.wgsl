#include "../common/color.wgsl"

// Each operator takes exposed linear Rec. 709 colour, not negative, and gives linear display colour in [0, 1].
// Matrices are written by rows, so they multiply from the right.

// Khronos PBR Neutral: base colours come through unchanged up to where highlights start to be compressed.
fn toneMapNeutral(exposed: vec3f) -> vec3f {
  const FRESNEL_OFFSET = 0.04;
  const COMPRESSION_START = 0.8 - FRESNEL_OFFSET;
  const HEADROOM = 1.0 - COMPRESSION_START;
  const DESATURATION = 0.15;
  let least = min(min(exposed.r, exposed.g), min(exposed.b, 2.0 * FRESNEL_OFFSET));
  let color = exposed - (least - least * least / (4.0 * FRESNEL_OFFSET));
  let peak = maxComponent(color);
  if (peak <= COMPRESSION_START) {
    return color;
  }
  let newPeak = 1.0 - HEADROOM * HEADROOM / (peak + HEADROOM - COMPRESSION_START);
  let saturation = 1.0 / (DESATURATION * (peak - newPeak) + 1.0);
  return newPeak * mix(vec3f(1.0), color / peak, saturation);
}

// Sobotka's AgX: inset primaries, 16.5 stops in log2, and a sigmoid through middle grey for a display of gamma 2.2.
fn toneMapAgx(exposed: vec3f) -> vec3f {
  const INSET = mat3x3f(
    0.84240107, 0.07843650, 0.07916243,
    0.04240107, 0.87843650, 0.07916243,
    0.04240107, 0.07843650, 0.87916243,
  );
  const OUTSET = mat3x3f(
    1.19699866, -0.09804563, -0.09895303,
    -0.05300134, 1.15195437, -0.09895303,
    -0.05300134, -0.09804563, 1.15104697,
  );
  const STOPS_BELOW = 10.0;
  const STOPS_ABOVE = 6.5;
  const STOPS = STOPS_BELOW + STOPS_ABOVE;
  const SLOPE = 2.0;
  let stops = clamp(log2(max(exposed * INSET, vec3f(1e-10)) / 0.18), vec3f(-STOPS_BELOW), vec3f(STOPS_ABOVE));
  let isShoulder = stops > vec3f(0.0);
  let power = select(vec3f(3.0), vec3f(3.25), isShoulder);
  let reach = select(vec3f(STOPS_BELOW), vec3f(STOPS_ABOVE), isShoulder) / STOPS;
  // Chosen so that each arm of the sigmoid has moved by a half at its end.
  let bend = pow(vec3f(2.0 * SLOPE), power) - pow(reach, -power);
  let x = stops / STOPS;
  let encoded = 0.5 + SLOPE * x * pow(1.0 + bend * pow(max(abs(x), vec3f(1e-6)), power), -1.0 / power);
  return pow(clamp(encoded * OUTSET, vec3f(1e-6), vec3f(1.0)), vec3f(2.2));
}

// Hill's fit to the ACES 1 reference rendering and sRGB output transforms, with no added gain.
fn toneMapAces(exposed: vec3f) -> vec3f {
  const RENDERING_FROM_REC709 = mat3x3f(
    0.59719, 0.35458, 0.04823,
    0.07600, 0.90834, 0.01566,
    0.02840, 0.13383, 0.83777,
  );
  const REC709_FROM_OUTPUT = mat3x3f(
    1.60475, -0.53108, -0.07367,
    -0.10208, 1.10813, -0.00605,
    -0.00327, -0.07276, 1.07602,
  );
  let x = exposed * RENDERING_FROM_REC709;
  let curve = (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081);
  return saturate(curve * REC709_FROM_OUTPUT);
}

// `index` is into TONE_MAPS.
fn toneMap(index: u32, exposed: vec3f) -> vec3f {
  switch index {
    case 1u: { return toneMapAgx(exposed); }
    case 2u: { return toneMapAces(exposed); }
    case 3u: { return saturate(exposed); }
    case 4u: { return exposed / (1.0 + exposed); }
    default: { return toneMapNeutral(exposed); }
  }
}

fn srgbFromDisplayLinear(linear: vec3f) -> vec3f {
  let color = saturate(linear);
  let curved = 1.055 * pow(max(color, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
  return select(curved, 12.92 * color, color <= vec3f(0.0031308));
}
