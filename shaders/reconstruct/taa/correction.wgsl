// The colours, in YCoCg and alpha, that history may have. It may have no width.
struct ColorBox {
  low: vec4f,
  high: vec4f,
}

// Salvi 2016: mean +/- gamma * deviation, within the range of the samples.
fn varianceBox(mean: vec4f, deviation: vec4f, gamma: f32, range: ColorBox) -> ColorBox {
  return ColorBox(max(mean - gamma * deviation, range.low), min(mean + gamma * deviation, range.high));
}

// 0 at the centre and 1 on the surface. The margin keeps a rounding error along a flat axis from counting as far out.
fn boxDistance(color: vec4f, box: ColorBox) -> f32 {
  let margin = 2e-3 * vec4f(vec3f(box.high.x), 1.0) + 1e-7;
  let units = abs(color - 0.5 * (box.low + box.high)) / (0.5 * (box.high - box.low) + margin);
  return max(max(units.x, units.y), max(units.z, units.w));
}

fn clampToBox(color: vec4f, box: ColorBox) -> vec4f {
  return min(max(color, box.low), box.high);
}

// Moves towards the centre, so that colours do not gather in the corners as they do when clamped.
fn clipToBox(color: vec4f, box: ColorBox) -> vec4f {
  let centre = 0.5 * (box.low + box.high);
  return clampToBox(centre + (color - centre) / max(boxDistance(color, box), 1.0), box);
}

// Mixes under the tone map c / (1 + compression * Y) and maps back (Karis 2014), which comes to a change of weights.
// Alpha gets the same ones, so it stays premultiplied.
fn blendToneMapped(history: vec4f, current: vec4f, weight: f32, compression: f32) -> vec4f {
  let ofCurrent = weight / (1.0 + compression * current.x);
  let ofHistory = (1.0 - weight) / (1.0 + compression * history.x);
  return (history * ofHistory + current * ofCurrent) / (ofHistory + ofCurrent);
}
