// The GPU's copy of `Frame` in src/frame/frame.ts.
struct Frame {
  viewFromWorld: mat4x4f,
  size: vec2u,
  previousSize: vec2u,
  jitterPx: vec2f,
  previousJitterPx: vec2f,
  number: u32,
  seed: u32,
  hasHistory: u32,
}

@group(0) @binding(100) var<uniform> frame: Frame;

fn isInFrame(pixel: vec2i) -> bool {
  return all(vec2u(pixel) < frame.size);
}

fn clampToFrame(pixel: vec2i) -> vec2i {
  return clamp(pixel, vec2i(0), vec2i(frame.size) - 1);
}

// Reductions work on tiles of 16x16 pixels, numbered in row order.
fn tileIndex(tile: vec2u) -> u32 {
  return tile.y * ((frame.size.x + 15u) / 16u) + tile.x;
}

fn tileCount() -> u32 {
  return tileIndex(vec2u(0u, (frame.size.y + 15u) / 16u));
}
