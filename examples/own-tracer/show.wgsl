@group(0) @binding(0) var noisy: texture_2d<f32>;
@group(0) @binding(1) var denoised: texture_2d<f32>;
@group(0) @binding(2) var screen: texture_storage_2d<rgba8unorm, write>;

// The samples in the left third, and the denoised image in the rest.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(screen);
  if (all(id.xy < size)) {
    let linear = select(textureLoad(denoised, id.xy, 0), textureLoad(noisy, id.xy, 0), 3u * id.x < size.x).rgb;
    textureStore(screen, id.xy, vec4f(pow(linear / (1.0 + linear), vec3f(1.0 / 2.2)), 1.0));
  }
}
