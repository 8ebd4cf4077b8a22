// Where in the spectrum this invocation's path lies, from red at 0 to blue at 1, and whether that has mattered yet.
var<private> spectrumPosition = 0.5;
var<private> isPathMonochrome = false;

// Call at the start of each path, with a uniform number. The path stays RGB until it meets a dispersive volume.
fn beginPathSpectrum(u: f32) {
  spectrumPosition = u;
  isPathMonochrome = false;
}

// The colour of the path's wavelength the first time, and white after. Each channel's mean over the spectrum is 1.
fn narrowPathSpectrum() -> vec3f {
  let ends = saturate(vec2f(3.0, -3.0) * (0.5 - spectrumPosition));
  let tint = select(3.0 * vec3f(ends.x, 1.0 - ends.x - ends.y, ends.y), vec3f(1.0), isPathMonochrome);
  isPathMonochrome = true;
  return tint;
}

// Cauchy's equation, as KHR_materials_dispersion gives it: `dispersion` is 20 over the Abbe number.
fn dispersedIor(ior: f32, dispersion: f32) -> f32 {
  let wavelengthNm = mix(680.0, 420.0, spectrumPosition);
  return max(ior + (ior - 1.0) * dispersion / 20.0 * (523655.0 / (wavelengthNm * wavelengthNm) - 1.5168), 1.0);
}
