struct Metering {
  // The factor that brings the image's typical luminance to middle grey.
  exposure: f32,
}
