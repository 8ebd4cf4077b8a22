// Makes one mip level, with its repeating border, as the area-weighted mean of a level at most three times as large.
struct LevelStep {
  sourceSize: vec2u,
  size: vec2u,
  sourceBorder: u32,
  isSrgb: u32,
}

@group(0) @binding(0) var<uniform> level: LevelStep;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var bordered: texture_storage_2d<rgba8unorm, write>;

fn decodedTexel(texel: vec4f) -> vec4f {
  let linear = select(pow((texel.rgb + 0.055) / 1.055, vec3f(2.4)), texel.rgb / 12.92, texel.rgb <= vec3f(0.04045));
  return select(texel, vec4f(linear, texel.a), level.isSrgb != 0u);
}

fn encodedTexel(texel: vec4f) -> vec4f {
  let curve = 1.055 * pow(max(texel.rgb, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
  let encoded = select(curve, 12.92 * texel.rgb, texel.rgb <= vec3f(0.0031308));
  return select(texel, vec4f(encoded, texel.a), level.isSrgb != 0u);
}

fn coveredMean(texel: vec2u) -> vec4f {
  // In units of 1 / size of a source texel, so that overlaps are exact.
  let start = texel * level.sourceSize;
  let end = start + level.sourceSize;
  var sum = vec4f(0.0);
  for (var y = start.y / level.size.y; y * level.size.y < end.y; y++) {
    for (var x = start.x / level.size.x; x * level.size.x < end.x; x++) {
      let corner = vec2u(x, y) * level.size;
      let overlap = vec2f(min(corner + level.size, end) - max(corner, start)) / vec2f(level.sourceSize);
      sum += overlap.x * overlap.y * decodedTexel(textureLoad(source, vec2u(x, y) + level.sourceBorder, 0));
    }
  }
  return encodedTexel(sum);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= level.size + 2u)) {
    return;
  }
  let texel = (id.xy + level.size - 1u) % level.size;
  if (all(level.size == level.sourceSize)) {
    textureStore(bordered, id.xy, textureLoad(source, texel + level.sourceBorder, 0));
  } else {
    textureStore(bordered, id.xy, coveredMean(texel));
  }
}
