// A tensor is an array<vec4<Real>>: planes of four channels, each a grid of pixels. Unused channels of the last plane
// are zero. `Real` is declared by `realPrelude` in src/inference/network.ts.
struct TensorLayout {
  // The first row that the binding holds, and how many it has room for.
  stored: vec2u,
  // The first row to write or read now.
  firstRow: u32,
  // How many times the network's size is halved.
  level: u32,
}

// Networks run at the frame's size, rounded up to a multiple of this.
const SIZE_MULTIPLE = 32u;

fn denseIndex(size: vec2u, plane: u32, pixel: vec2u) -> u32 {
  return plane * (size.x * size.y) + pixel.y * size.x + pixel.x;
}

fn storedIndex(stored: vec2u, size: vec2u, plane: u32, pixel: vec2u) -> u32 {
  return denseIndex(vec2u(size.x, min(size.y, stored.y)), plane, pixel) - stored.x * size.x;
}

fn tensorIndex(tensor: TensorLayout, frameSize: vec2u, plane: u32, pixel: vec2u) -> u32 {
  let padded = (frameSize + SIZE_MULTIPLE - 1) / SIZE_MULTIPLE * SIZE_MULTIPLE;
  return storedIndex(tensor.stored, padded >> vec2u(tensor.level), plane, pixel);
}
