#include "../random.wgsl"
#include "cluster.wgsl"
#include "emitter-list.wgsl"

@group(3) @binding(6) var<storage, read> lightClusters: array<LightCluster>;

const MAX_LIGHT_TREE_DEPTH = 32u;

// A point to be lit.
struct Receiver {
  position: vec3f,
  // Towards the viewer.
  normal: vec3f,
  // The least that a light's cosine counts for: more where light from behind passes through.
  minCosine: f32,
}

struct Choice {
  index: u32,
  probability: f32,
  // What is left of the random number.
  u: f32,
}

// An estimate of the irradiance, which is zero only where no light arrives.
fn clusterImportance(cluster: LightCluster, receiver: Receiver) -> f32 {
  let offset = cluster.center - receiver.position;
  let inverseDistance = inverseSqrt(max(dot(offset, offset) + cluster.variance, 1e-18));
  let spread = sqrt(cluster.variance) * inverseDistance;
  let cosReceiver = clamp(dot(receiver.normal, offset) * inverseDistance + spread, receiver.minCosine, 1.0);
  let cosAxis = -dot(cluster.axis, offset) * inverseDistance;
  let flatness = length(cluster.axis);
  let cosEmitter = max(cosAxis + 0.5 * flatness * spread, 0.0) + 0.26 - 0.25 * flatness;
  let irradiance = cluster.power * inverseDistance * inverseDistance * cosReceiver * cosEmitter;
  return select(0.0, irradiance, cosAxis >= cluster.cosCutoff);
}

fn siblingImportances(first: u32, receiver: Receiver) -> vec4f {
  return vec4f(
    clusterImportance(lightClusters[first], receiver),
    clusterImportance(lightClusters[first + 1u], receiver),
    clusterImportance(lightClusters[first + 2u], receiver),
    clusterImportance(lightClusters[first + 3u], receiver),
  );
}

// One of four in proportion to its weight, and never one of weight 0 unless all are.
fn chooseOfFour(weights: vec4f, u: f32) -> Choice {
  let ends = vec3f(weights.x, weights.x + weights.y, weights.x + weights.y + weights.z);
  let total = ends.z + weights.w;
  let at = u * total;
  var index = 0u;
  var start = 0.0;
  var weight = weights.x;
  for (var i = 1u; i < 4u; i++) {
    if (at >= ends[i - 1u] && weights[i] > 0.0) {
      index = i;
      start = ends[i - 1u];
      weight = weights[i];
    }
  }
  return Choice(index, select(0.0, weight / total, weight > 0.0), stretch(at, start, weight));
}

// `top` holds the importances of the root's children.
fn chooseTreeLight(receiver: Receiver, top: vec4f, u: f32) -> Choice {
  var choice = chooseOfFour(top, u);
  for (var depth = 0u; depth < MAX_LIGHT_TREE_DEPTH; depth++) {
    if (lightClusters[choice.index].owner != INNER_CLUSTER || choice.probability == 0.0) {
      break;
    }
    let first = lightClusters[choice.index].index;
    let child = chooseOfFour(siblingImportances(first, receiver), choice.u);
    choice = Choice(first + child.index, choice.probability * child.probability, child.u);
  }
  return choice;
}

// The probability that `chooseTreeLight` gives this triangle, times the sum of the top importances.
fn triangleImportance(object: u32, triangle: u32, receiver: Receiver) -> f32 {
  let list = emitterEntry(object).y;
  if (list == 0u) {
    return 0.0;
  }
  var cluster = emitterEntry(list - 1u + triangle).x;
  var product = 1.0;
  for (var depth = 0u; depth < MAX_LIGHT_TREE_DEPTH; depth++) {
    let importances = siblingImportances(cluster & ~3u, receiver);
    let own = importances[cluster & 3u];
    if (cluster < 4u || own == 0.0) {
      return product * own;
    }
    product *= own / dot(importances, vec4f(1.0));
    cluster = lightClusters[cluster].parent;
  }
  return 0.0;
}
