// Three balls on a floor, under a lamp and a sky. Every surface is diffuse, and one ball hops.
struct Frame {
  worldFromView: mat4x4f,
  previousClipFromWorld: mat4x4f,
  // The tangents of half the field of view, across and up.
  halfExtent: vec2f,
  hop: f32,
  previousHop: f32,
  seed: u32,
}

struct Hit {
  distance: f32,
  normal: vec3f,
  albedo: vec3f,
  // Where the point was last frame, less where it is now.
  toPrevious: vec3f,
}

const MISS = 1e30;
const PI = 3.14159265;
const LAMP = vec4f(2.5, 4.0, 2.0, 1.5);
const LAMP_RADIANCE = vec3f(14.0, 12.0, 9.0);
const BALLS = array(vec4f(0.0, 1.0, 0.0, 1.0), vec4f(-1.9, 0.6, 0.9, 0.6), vec4f(1.6, 0.45, 1.2, 0.45));
const BALL_COLORS = array(vec3f(0.8), vec3f(0.8, 0.2, 0.1), vec3f(0.1, 0.35, 0.8));
const HOPPING_BALL = 2;

@group(0) @binding(0) var<uniform> frame: Frame;

fn sphereDistance(sphere: vec4f, origin: vec3f, direction: vec3f) -> f32 {
  let offset = sphere.xyz - origin;
  let along = dot(offset, direction);
  let squaredHalfChord = sphere.w * sphere.w - dot(offset, offset) + along * along;
  let distance = along - sqrt(max(squaredHalfChord, 0.0));
  return select(MISS, distance, squaredHalfChord > 0.0 && distance > 1e-3);
}

// The lamp is no surface: it is out of the camera's sight, and only bounced rays look for it.
fn intersect(origin: vec3f, direction: vec3f) -> Hit {
  var hit = Hit(MISS, vec3f(0.0), vec3f(0.0), vec3f(0.0));
  let floorDistance = -origin.y / direction.y;
  let onFloor = (origin + floorDistance * direction).xz;
  if (floorDistance > 1e-3 && length(onFloor) < 7.0) {
    let isLight = fract(0.5 * (floor(onFloor.x) + floor(onFloor.y))) < 0.25;
    hit = Hit(floorDistance, vec3f(0.0, 1.0, 0.0), select(vec3f(0.3, 0.33, 0.3), vec3f(0.7), isLight), vec3f(0.0));
  }
  for (var i = 0; i < 3; i++) {
    let up = vec3f(0.0, f32(i == HOPPING_BALL), 0.0);
    let ball = BALLS[i] + vec4f(frame.hop * up, 0.0);
    let distance = sphereDistance(ball, origin, direction);
    if (distance < hit.distance) {
      let normal = normalize(origin + distance * direction - ball.xyz);
      hit = Hit(distance, normal, BALL_COLORS[i], (frame.previousHop - frame.hop) * up);
    }
  }
  return hit;
}

fn sky(direction: vec3f) -> vec3f {
  return mix(vec3f(0.25, 0.25, 0.28), vec3f(0.1, 0.18, 0.4), saturate(direction.y));
}

fn cameraRay(uv: vec2f) -> vec3f {
  let onScreen = vec2f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y) * frame.halfExtent;
  return normalize((frame.worldFromView * vec4f(onScreen, -1.0, 0.0)).xyz);
}
