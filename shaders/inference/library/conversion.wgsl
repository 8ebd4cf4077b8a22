#include "../tensor.wgsl"

// One image in both layouts: as planes of four channels, and with the channels of each pixel side by side.
struct Conversion {
  size: vec2u,
  channels: u32,
}

@group(0) @binding(0) var<uniform> conversion: Conversion;

fn firstChannel(pixel: vec2u) -> u32 {
  return (pixel.y * conversion.size.x + pixel.x) * conversion.channels;
}
