// What the display's meter finds in 16x16 pixels. Where there is any surface, it speaks for the whole tile.
struct SurfaceTile {
  // The luminance that a white surface would have.
  light: f32,
  // The mean of the brightest channel.
  brightness: f32,
  // How many pixels say so. One of the background counts for BACKGROUND_WEIGHT.
  area: f32,
}

// The background decides only where next to nothing else is seen.
const BACKGROUND_WEIGHT = 0.001;
const TILE_PIXELS = 256.0;
