#include "../../frame/frame.wgsl"

// Whether the output keeps the size of its textures while the frame's varies. Otherwise it has the frame's size.
override UPSCALES = false;

fn outputSizeOf(textureSize: vec2u) -> vec2u {
  return select(frame.size, textureSize, UPSCALES);
}

// Where an output pixel's centre lies on this frame's jittered grid, whose samples are at whole numbers.
fn positionAmongSamples(pixel: vec2i, outputSize: vec2u) -> vec2f {
  if (all(outputSize == frame.size)) {
    return vec2f(pixel) - frame.jitterPx;
  }
  return (vec2f(pixel) + 0.5) * (vec2f(frame.size) / vec2f(outputSize)) - 0.5 - frame.jitterPx;
}

fn nearestSample(pixel: vec2i, outputSize: vec2u) -> vec2i {
  if (all(outputSize == frame.size)) {
    return pixel;
  }
  return clampToFrame(vec2i(floor(positionAmongSamples(pixel, outputSize) + 0.5)));
}

// For 0 to 3: the two axes and the two diagonals of a grid.
fn axisOf(index: i32) -> vec2i {
  return select(vec2i(1, index - 1), vec2i(0, 1), index == 3);
}
