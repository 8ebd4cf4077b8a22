@group(0) @binding(1) var albedo: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var normal: texture_storage_2d<rgba16float, write>;
@group(0) @binding(3) var depth: texture_storage_2d<r32float, write>;
@group(0) @binding(4) var motion: texture_storage_2d<rg32float, write>;

const SUBPIXELS = array(vec2f(0.375, 0.125), vec2f(0.875, 0.375), vec2f(0.125, 0.625), vec2f(0.625, 0.875));

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(albedo);
  if (any(id.xy >= size)) {
    return;
  }
  // Albedo and normal are averaged over the pixel, as radiance is. Depth and motion are the nearest surface's.
  let eye = frame.worldFromView[3].xyz;
  var meanAlbedo = vec3f(0.0);
  var meanNormal = vec3f(0.0);
  var nearest = MISS;
  var motionUv = vec2f(0.0);
  for (var i = 0; i < 4; i++) {
    let uv = (vec2f(id.xy) + SUBPIXELS[i]) / vec2f(size);
    let ray = cameraRay(uv);
    let hit = intersect(eye, ray);
    let isSky = hit.distance == MISS;
    meanAlbedo += 0.25 * select(hit.albedo, vec3f(1.0), isSky);
    meanNormal += 0.25 * hit.normal;
    if (hit.distance <= nearest) {
      let previous = select(vec4f(eye + hit.distance * ray + hit.toPrevious, 1.0), vec4f(ray, 0.0), isSky);
      let clip = frame.previousClipFromWorld * previous;
      nearest = hit.distance;
      motionUv = uv - (0.5 + vec2f(0.5, -0.5) * clip.xy / clip.w);
    }
  }
  textureStore(albedo, id.xy, vec4f(meanAlbedo, 1.0));
  textureStore(normal, id.xy, vec4f(meanNormal, 0.0));
  textureStore(depth, id.xy, vec4f(nearest));
  textureStore(motion, id.xy, vec4f(motionUv, 0.0, 0.0));
}
