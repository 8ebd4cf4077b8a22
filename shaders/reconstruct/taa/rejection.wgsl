// Whether a stored view depth lies in the range expected, give or take a relative error.
fn depthMatches(stored: f32, nearest: f32, farthest: f32, tolerance: f32) -> bool {
  return stored >= nearest * (1.0 - tolerance) && stored <= farthest * (1.0 + tolerance);
}

// `position` is in texels. Half a texel beyond the edge still counts.
fn isInHistory(position: vec2f, size: vec2f) -> bool {
  return all(position >= vec2f(-0.5)) && all(position <= size + 0.5);
}
