#include "../frame/frame.wgsl"
#include "random.wgsl"

struct Projection {
  // Half the image's width and height: at a view depth of 1, or at any depth if orthographic.
  halfExtent: vec2f,
  isOrthographic: u32,
  near: f32,
}

struct View {
  worldFromView: mat4x4f,
  previousViewFromView: mat4x4f,
  projection: Projection,
  previousProjection: Projection,
  groundCenter: vec3f,
  sceneDiagonal: f32,
  apertureRadius: f32,
  focusDistance: f32,
  isCameraStill: u32,
  isAreaSampled: u32,
  isTransparent: u32,
  hasGround: u32,
}

@group(0) @binding(0) var<uniform> view: View;

const FAR = 1e30;

struct CameraRay {
  origin: vec3f,
  direction: vec3f,
}

// The width of what a ray stands for, and its growth with distance.
struct RayCone {
  width: f32,
  spread: f32,
}

// In view space, from the near plane. `offsetPx` is from the pixel's jittered centre, `lens` within the unit disc.
fn viewRay(pixel: vec2u, offsetPx: vec2f, lens: vec2f) -> CameraRay {
  let uv = (vec2f(pixel) + 0.5 + frame.jitterPx + offsetPx) / vec2f(frame.size);
  let film = (2.0 * uv - 1.0) * vec2f(1.0, -1.0) * view.projection.halfExtent;
  let isOrthographic = view.projection.isOrthographic != 0u;
  let onLens = lens * view.apertureRadius;
  let slope = vec3f(select(film, vec2f(0.0), isOrthographic) - onLens / view.focusDistance, -1.0);
  let origin = vec3f(select(vec2f(0.0), film, isOrthographic) + onLens, 0.0);
  return CameraRay(origin + view.projection.near * slope, normalize(slope));
}

fn toWorld(ray: CameraRay) -> CameraRay {
  let origin = view.worldFromView * vec4f(ray.origin, 1.0);
  return CameraRay(origin.xyz, normalize((view.worldFromView * vec4f(ray.direction, 0.0)).xyz));
}

fn cameraCone() -> RayCone {
  let size = 2.0 * view.projection.halfExtent.y / f32(frame.size.y);
  if (view.projection.isOrthographic != 0u) {
    return RayCone(size, 0.0);
  }
  return RayCone(size * view.projection.near, size);
}

// The side of a square as large as the cone's ellipse on a surface.
fn coneFootprint(cone: RayCone, direction: vec3f, normal: vec3f) -> f32 {
  return cone.width * inverseSqrt(max(abs(dot(direction, normal)), 0.01));
}

// How much of a shadow the ground shows at a point. The guides describe the ground wherever that is not 0.
fn groundOpacity(position: vec3f) -> f32 {
  let offset = clamp(position - view.groundCenter, vec3f(-1e18), vec3f(1e18));
  return 1.0 - smoothstep(1.0, 2.0, length(offset) / max(view.sceneDiagonal, 1e-18));
}

// How far away a ray meets the ground from above, or FAR.
fn groundDistance(origin: vec3f, direction: vec3f) -> f32 {
  let height = origin.y - view.groundCenter.y;
  return select(FAR, height / -direction.y, view.hasGround != 0u && height > 0.0 && direction.y < -1e-6);
}
