struct GuideSum {
  albedo: vec3f,
  count: f32,
  normal: vec3f,
}

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var normal: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<GuideSum>;
@group(0) @binding(3) var meanAlbedo: texture_storage_2d<rgba16float, write>;
@group(0) @binding(4) var meanNormal: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(albedo);
  if (any(id.xy >= size)) {
    return;
  }
  let index = id.y * size.x + id.x;
  var sum = sums[index];
  sum.albedo += textureLoad(albedo, id.xy, 0).rgb;
  sum.normal += textureLoad(normal, id.xy, 0).xyz;
  sum.count += 1.0;
  sums[index] = sum;
  textureStore(meanAlbedo, id.xy, vec4f(sum.albedo / sum.count, 0.0));
  textureStore(meanNormal, id.xy, vec4f(sum.normal / sum.count, 0.0));
}
