// A tensor is an array<vec4<Real>>: planes of four channels, each a grid of pixels. Unused channels of the last plane
// are zero. `Real` is declared by `realPrelude` in src/inference/network.ts.
struct TensorLayout {
  origin: u32,
  rowStride: u32,
  planeStride: u32,
}

fn tensorIndex(tensor: TensorLayout, plane: u32, pixel: vec2u) -> u32 {
  return tensor.origin + plane * tensor.planeStride + pixel.y * tensor.rowStride + pixel.x;
}
