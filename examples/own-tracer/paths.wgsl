@group(0) @binding(1) var counts: texture_2d<u32>;
@group(0) @binding(2) var radiance: texture_storage_2d<rgba16float, write>;

var<private> state: u32;

// PCG, from 0 to 1.
fn random() -> f32 {
  state = state * 747796405u + 2891336453u;
  let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return f32(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

fn cosineDirection(normal: vec3f) -> vec3f {
  let height = 2.0 * random() - 1.0;
  let angle = 2.0 * PI * random();
  return normalize(normal + 0.999 * vec3f(sqrt(1.0 - height * height) * vec2f(cos(angle), sin(angle)), height));
}

// The plainest path tracer: a path finds the lamp only by chance.
fn tracePath(uv: vec2f) -> vec3f {
  var origin = frame.worldFromView[3].xyz;
  var direction = cameraRay(uv);
  var throughput = vec3f(1.0);
  for (var bounce = 0; bounce < 4; bounce++) {
    let hit = intersect(origin, direction);
    if (bounce > 0 && sphereDistance(LAMP, origin, direction) < hit.distance) {
      return throughput * LAMP_RADIANCE;
    }
    if (hit.distance == MISS) {
      return throughput * sky(direction);
    }
    throughput *= hit.albedo;
    origin += hit.distance * direction + 1e-3 * hit.normal;
    direction = cosineDirection(hit.normal);
  }
  return vec3f(0.0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(radiance);
  if (any(id.xy >= size)) {
    return;
  }
  state = id.y * size.x + id.x;
  state = u32(random() * 16777216.0) * 251u + id.x + frame.seed * 2654435761u;
  let count = textureLoad(counts, id.xy, 0).r;
  var sum = vec3f(0.0);
  for (var i = 0u; i < count; i++) {
    sum += tracePath((vec2f(id.xy) + vec2f(random(), random())) / vec2f(size));
  }
  textureStore(radiance, id.xy, vec4f(sum / f32(max(count, 1u)), 1.0));
}
