import clusterShader from '../../../shaders/tracer/lights/cluster.wgsl';
import type { Work } from '../../bvh/slices.ts';
import { worldFromNode } from '../../scene/pose.ts';
import { worldPositions } from '../../scene/posed-vertices.ts';
import type { Pose, Scene } from '../../scene/scene.ts';

/** What a light tree holds. */
export interface TreeMembers {
  /** Every triangle of these objects. */
  readonly objects: readonly number[];
  /** Point and spot lights: their place in the GPU's list, and their node. */
  readonly punctual: readonly { readonly index: number; readonly node: number }[];
}

/** The shape of the tree. The GPU fills in where the clusters are and how bright. */
export interface LightTree {
  readonly clusters: Uint32Array;
  /** The texels of emitter-list.wgsl, in whole rows. */
  readonly emitterList: Uint32Array<ArrayBuffer>;
  /** The clusters of each depth, from the root's children down. */
  readonly levels: readonly { readonly start: number; readonly end: number }[];
}

interface Lights {
  readonly centers: Float32Array;
  readonly owners: Uint32Array;
  readonly indices: Uint32Array;
}

/** A range of the ordered lights, and the longest side of the box around their centres. */
interface Part {
  readonly start: number;
  readonly end: number;
  readonly axis: number;
  readonly middle: number;
  readonly extent: number;
}

/** As in emitter-list.wgsl. */
export const EMITTER_LIST_WIDTH = 1024;
// As in cluster.wgsl.
const EMPTY_CLUSTER = 0xffffffff;
const INNER_CLUSTER = 0xfffffffe;
const PUNCTUAL_CLUSTER = 0xfffffffd;
/** Below this depth parts are halved by count, so that no input is deeper than the shader's MAX_LIGHT_TREE_DEPTH. */
const MAX_SPATIAL_DEPTH = 14;

/** Splits at the middle of the longest side, which keeps separate lamps in separate clusters. */
export function* buildLightTree(scene: Scene, pose: Pose, members: TreeMembers): Work<LightTree> {
  const { centers, owners, indices } = yield* gatherLights(scene, pose, members);
  const order = owners.map((_, light) => light);
  const rows = Math.ceil(Math.max(scene.objects.length, order.length, 1) / EMITTER_LIST_WIDTH);
  const emitterList = new Uint32Array(2 * rows * EMITTER_LIST_WIDTH);
  let listed = 0;
  for (const object of members.objects) {
    emitterList[2 * object + 1] = listed + 1;
    listed += triangleCount(scene, object);
  }

  const { size, members: fields } = clusterShader.structs.LightCluster;
  const [owner, index, parent] = [fields.owner, fields.index, fields.parent].map(({ offset }) => offset / 4);
  // Only a node with no inner child can have empty places, at most two, and it holds at least two lights.
  const clusters = new Uint32Array((size / 4) * (4 + Math.ceil((8 / 3) * order.length)));
  const levels = [];
  let count = 0;
  let placed = 0;
  let nodes = [{ cluster: 0, part: measure(centers, order, 0, order.length) }];
  while (nodes.length > 0) {
    const end = count + 4 * nodes.length;
    levels.push({ start: count, end });
    const below: typeof nodes = [];
    for (const node of nodes) {
      if (count % 256 === 0 || node.part.end - node.part.start > 256) yield placed / (order.length || 1);
      const parts = splitInFour(centers, order, node.part, levels.length <= MAX_SPATIAL_DEPTH);
      for (let place = 0; place < 4; place++, count++) {
        const part = parts[place];
        const at = (count * size) / 4;
        clusters[at + parent] = node.cluster;
        if (!part || part.start === part.end) {
          clusters[at + owner] = EMPTY_CLUSTER;
        } else if (part.end - part.start > 1) {
          clusters[at + owner] = INNER_CLUSTER;
          clusters[at + index] = end + 4 * below.length;
          below.push({ cluster: count, part });
        } else {
          const light = order[part.start];
          clusters[at + owner] = owners[light];
          clusters[at + index] = indices[light];
          emitterList[2 * light] = count;
          placed++;
        }
      }
    }
    nodes = below;
  }
  return { clusters: clusters.subarray(0, (count * size) / 4), emitterList, levels };
}

export function lightCount(scene: Scene, { objects, punctual }: TreeMembers): number {
  return objects.reduce((sum, object) => sum + triangleCount(scene, object), punctual.length);
}

export function triangleCount(scene: Scene, object: number): number {
  return scene.primitives[scene.objects[object].primitive].indices.length / 3;
}

/** Triangles first. A centre is that of the triangle's box, so that the two halves of a rectangle stay together. */
function* gatherLights(scene: Scene, pose: Pose, members: TreeMembers): Work<Lights> {
  const count = lightCount(scene, members);
  const [centers, owners, indices] = [new Float32Array(3 * count), new Uint32Array(count), new Uint32Array(count)];
  let light = 0;
  for (const object of members.objects) {
    const positions = worldPositions(scene, pose, scene.objects[object]);
    const corners = scene.primitives[scene.objects[object].primitive].indices;
    for (let at = 0; at < corners.length; at += 3, light++) {
      if (light % 4096 === 0) yield 0;
      for (let axis = 0; axis < 3; axis++) {
        const a = positions[3 * corners[at] + axis];
        const b = positions[3 * corners[at + 1] + axis];
        const c = positions[3 * corners[at + 2] + axis];
        centers[3 * light + axis] = (Math.min(a, b, c) + Math.max(a, b, c)) / 2;
      }
      owners[light] = object;
      indices[light] = at / 3;
    }
  }
  for (const { index, node } of members.punctual) {
    centers.set(worldFromNode(pose, node).subarray(12, 15), 3 * light);
    owners[light] = PUNCTUAL_CLUSTER;
    indices[light++] = index;
  }
  return { centers, owners, indices };
}

function splitInFour(centers: Float32Array, order: Uint32Array, whole: Part, isSpatial: boolean): Part[] {
  const cost = ({ start, end, extent }: Part): number => (end - start - 1) * (isSpatial ? extent + 1e-30 : 1);
  const parts = [whole];
  while (parts.length < 4) {
    const worst = parts.reduce((best, part, i) => (cost(part) > cost(parts[best]) ? i : best), 0);
    const { start, end } = parts[worst];
    if (end - start < 2) break;
    let cut = isSpatial ? partition(centers, order, parts[worst]) : start;
    if (cut === start || cut === end) cut = (start + end) >> 1;
    parts.splice(worst, 1, measure(centers, order, start, cut), measure(centers, order, cut, end));
  }
  return parts;
}

function partition(centers: Float32Array, order: Uint32Array, { start, end, axis, middle }: Part): number {
  let cut = start;
  for (let i = start; i < end; i++) {
    const light = order[i];
    if (centers[3 * light + axis] >= middle) continue;
    order[i] = order[cut];
    order[cut++] = light;
  }
  return cut;
}

function measure(centers: Float32Array, order: Uint32Array, start: number, end: number): Part {
  const part = { start, end, axis: 0, middle: 0, extent: 0 };
  for (let axis = 0; axis < 3; axis++) {
    let min = Infinity;
    let max = -Infinity;
    for (let i = start; i < end; i++) {
      const value = centers[3 * order[i] + axis];
      if (value < min) min = value;
      if (value > max) max = value;
    }
    if (!(max - min > part.extent)) continue;
    part.axis = axis;
    part.middle = (min + max) / 2;
    part.extent = max - min;
  }
  return part;
}
