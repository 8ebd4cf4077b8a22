#include "../../frame/depth.wgsl"
#include "../geometry/previous.wgsl"
#include "sight.wgsl"

// Where a point appears to be from some place on a sight: along the ray that leaves the place. Working with the
// inverse distance lets the background be a point like any other.
struct VirtualImage {
  inverseDistance: f32,
  // Its last offset from the place minus its present one, over the distance. Exactly zero if nothing has moved.
  shift: vec3f,
}

// What a see-through surface does to an image.
struct Optic {
  curvature: f32,
  // Its last normal minus its present one.
  turn: vec3f,
}

// How far the normal turns along the two edges from the first corner, together.
fn triangleBend(point: TrianglePoint) -> f32 {
  let placement = placements[point.object];
  if ((placement.flags & HAS_NORMALS) == 0u) {
    return 0.0;
  }
  let at = vertexAddresses(placement, point.triangle);
  var normals: mat3x3f;
  for (var i = 0u; i < 3u; i++) {
    normals[i] = directionOr(transformNormal(placement.rows, unpackDirection(meshData[at[i]].w)), vec3f(0.0));
  }
  return distance(normals[1], normals[0]) + distance(normals[2], normals[0]);
}

fn loadOptic(point: TrianglePoint, normal: vec3f, moves: mat3x3f) -> Optic {
  let positions = loadTriangleCorners(point.object, point.triangle);
  let edges = mat2x3f(positions[1] - positions[0], positions[2] - positions[0]);
  var optic = Optic(triangleBend(point) / max(length(edges[0]) + length(edges[1]), 1e-18), vec3f(0.0));
  if (any(moves[1] != moves[0]) || any(moves[2] != moves[0])) {
    let face = directionOr(cross(edges[0], edges[1]), normal);
    let previous = directionOr(cross(edges[0] + (moves[1] - moves[0]), edges[1] + (moves[2] - moves[0])), face);
    optic.turn = (previous - face) * sign(dot(face, normal));
  }
  return optic;
}

// The image as seen from `distance` further back, where the near end moved by `nearMove` and the far end by `farMove`.
fn stepBack(image: VirtualImage, distance: f32, nearMove: vec3f, farMove: vec3f) -> VirtualImage {
  let shrink = 1.0 / (1.0 + distance * image.inverseDistance);
  let shift = image.shift + (farMove - nearMove) * image.inverseDistance;
  return VirtualImage(image.inverseDistance * shrink, shift * shrink);
}

// Exact for flat mirrors and thin panes, and paraxial otherwise. Every curved surface is taken to spread rays, which
// keeps its image just behind it, where a real lens would throw it about.
fn imageThrough(image: VirtualImage, crossing: Crossing, moves: mat3x3f) -> VirtualImage {
  let ratio = crossing.iorRatio;
  if (ratio == 1.0) {
    return image;
  }
  let normal = unpackDirection(crossing.normal);
  let optic = loadOptic(crossing.point, normal, moves);
  if (ratio > 0.0) {
    return VirtualImage(image.inverseDistance / ratio + optic.curvature * abs(1.0 - 1.0 / ratio), image.shift / ratio);
  }
  let previousNormal = normalize(normal + optic.turn);
  var shift = reflect(image.shift, previousNormal);
  if (any(optic.turn != vec3f(0.0))) {
    let leaving = unpackDirection(crossing.leaving);
    shift += reflect(leaving, previousNormal) - reflect(leaving, normal);
  }
  return VirtualImage(image.inverseDistance + 2.0 * optic.curvature, shift);
}

// From a view-space point with w as its homogeneous weight.
fn projectToUv(point: vec4f, projection: Projection) -> vec2f {
  let film = point.xy / select(-point.z, point.w, projection.isOrthographic != 0u);
  return vec2f(0.5, -0.5) * film / projection.halfExtent;
}

fn homogeneousDepth(point: vec4f) -> f32 {
  return select(encodeDepth(-point.z / point.w), BACKGROUND_DEPTH, point.w == 0.0);
}

// `ray` is in view space.
fn motionOfImage(ray: CameraRay, image: VirtualImage, wasVisible: bool) -> vec4f {
  let point = vec4f(ray.origin * image.inverseDistance + ray.direction, image.inverseDistance);
  let depth = homogeneousDepth(point);
  if (frame.hasHistory == 0u || !wasVisible) {
    return vec4f(0.0, 0.0, NO_HISTORY_DEPTH, depth);
  }
  let isOrthographic = (view.projection.isOrthographic | view.previousProjection.isOrthographic) != 0u;
  if ((view.isCameraStill != 0u && all(image.shift == vec3f(0.0))) || (isOrthographic && point.w == 0.0)) {
    return vec4f(0.0, 0.0, depth, depth);
  }
  let shift = (vec4f(image.shift, 0.0) * view.worldFromView).xyz;
  let previous = view.previousViewFromView * (point + vec4f(shift, 0.0));
  let motionUv = projectToUv(point, view.projection) - projectToUv(previous, view.previousProjection);
  let motion = vec4f(motionUv, homogeneousDepth(previous), depth);
  let wasInFront = -previous.z > view.previousProjection.near * previous.w;
  return select(vec4f(0.0, 0.0, NO_HISTORY_DEPTH, depth), motion, wasInFront && all(areFinite(motion)));
}

// Carries the image of what is seen back through each surface on the way to the camera.
fn sightMotion(sight: Sight, first: u32, ray: CameraRay) -> vec4f {
  let isBackground = sight.objectId == 0u;
  var image = VirtualImage(select(1.0 / max(sight.distance, 1e-18), 0.0, isBackground), vec3f(0.0));
  var farMove = TriangleMove(mat3x3f(), true);
  if (!isBackground && sight.objectId != GROUND_ID) {
    farMove = loadTriangleMove(sight.point.object, sight.point.triangle);
  }
  var wasVisible = farMove.wasVisible;
  var farShift = displacementAt(farMove, sight.point.barycentrics);
  var distance = 0.0;
  for (var i = sight.crossings; i > 0u; i--) {
    let crossing = crossings[first + i - 1u];
    let nearMove = loadTriangleMove(crossing.point.object, crossing.point.triangle);
    let nearShift = displacementAt(nearMove, crossing.point.barycentrics);
    image = imageThrough(stepBack(image, distance, nearShift, farShift), crossing, nearMove.corners);
    wasVisible = wasVisible && nearMove.wasVisible;
    distance = crossing.distance;
    farShift = nearShift;
  }
  // The camera's own move is left to the projection.
  return motionOfImage(ray, stepBack(image, distance, vec3f(0.0), farShift), wasVisible);
}
