// The motion image's depths are log2(1 + view depth).
const BACKGROUND_DEPTH = 64.0;
const NO_HISTORY_DEPTH = -1.0;

// 1 + depth loses a tiny scene's depths in f32, so both directions switch to a series there.
fn encodeDepth(viewDepth: f32) -> f32 {
  let d = max(viewDepth, 0.0);
  return min(select(log2(1.0 + d), d * (1.0 - d * (0.5 - d / 3.0)) / log(2.0), d < 0.02), BACKGROUND_DEPTH);
}

fn decodeDepth(encoded: f32) -> f32 {
  let x = encoded * log(2.0);
  return select(exp2(encoded) - 1.0, x * (1.0 + x * (0.5 + x / 6.0)), x < 0.02);
}
