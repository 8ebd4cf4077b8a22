import { SteadylightError } from '../error.ts';
import { checkInteger, withDefaults } from '../options.ts';
import { loopTime, sampleChannel } from './animation.ts';
import { chooseIndex } from './choose.ts';
import type { Animation, Pose, Quaternion, Scene, Vector3 } from './scene.ts';

/** Values that replace a node's own and its animation's. */
export interface NodeOverride {
  readonly translation?: Vector3;
  readonly rotation?: Quaternion;
  readonly scale?: Vector3;
  readonly morphWeights?: readonly number[];
  readonly visible?: boolean;
}

export interface PoseOptions {
  /** A clip's name or index. Without one, the scene is at rest. */
  readonly animation?: number | string;
  /** Seconds. The clip repeats. */
  readonly time?: number;
  /** By node index. */
  readonly overrides?: ReadonlyMap<number, NodeOverride>;
}

const POSE_DEFAULTS: PoseOptions = { animation: undefined, time: 0, overrides: undefined };

interface LocalState {
  translation?: ArrayLike<number>;
  rotation?: ArrayLike<number>;
  scale?: ArrayLike<number>;
  morphWeights?: readonly number[];
  visible?: boolean;
}

const UNCHANGED: LocalState = {};
const IDENTITY = new Float64Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);

export function findAnimation(scene: Scene, nameOrIndex: number | string): Animation {
  return scene.animations[chooseIndex('animation', scene.animations, nameOrIndex)];
}

export function poseScene(scene: Scene, options: PoseOptions = {}): Pose {
  const { animation, time = 0, overrides } = withDefaults(POSE_DEFAULTS, options);
  const changes = animation === undefined ? new Map() : sampleClip(scene, findAnimation(scene, animation), time);
  for (const [node, override] of overrides ?? []) {
    checkOverride(scene, node, override);
    changes.set(node, withDefaults<LocalState>({ ...NO_OVERRIDE, ...changes.get(node) }, override));
  }

  const { nodes } = scene;
  // Doubles, so that rounding does not build up along a chain of joints.
  const world = new Float64Array(16 * nodes.length);
  const visible = new Uint8Array(nodes.length);
  const morphWeights = nodes.map((node, index) => {
    const change: LocalState = changes.get(index) ?? UNCHANGED;
    const { translation = node.translation, rotation = node.rotation, scale = node.scale } = change;
    placeNode(world, index, node.parent, translation, rotation, scale);
    visible[index] = (change.visible ?? true) && (node.parent < 0 || visible[node.parent]) ? 1 : 0;
    return change.morphWeights ?? node.morphWeights;
  });
  return { worldFromNode: new Float32Array(world), visible, morphWeights };
}

export function samePose(a: Pose, b: Pose): boolean {
  if (a === b) return true;
  return (
    sameValues(a.worldFromNode, b.worldFromNode) &&
    sameValues(a.visible, b.visible) &&
    a.morphWeights.every((weights, node) => sameValues(weights, b.morphWeights[node]))
  );
}

export function sameValues(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** A view of the node's matrix in `pose`. */
export function worldFromNode(pose: Pose, node: number): Float32Array {
  return pose.worldFromNode.subarray(16 * node, 16 * node + 16);
}

const NO_OVERRIDE: LocalState = {
  translation: undefined,
  rotation: undefined,
  scale: undefined,
  morphWeights: undefined,
  visible: undefined,
};

function sampleClip(scene: Scene, clip: Animation, time: number): Map<number, LocalState> {
  const clipTime = loopTime(time, clip.duration);
  const changes = new Map<number, LocalState>();
  for (const channel of clip.channels) {
    const { node, path } = channel;
    const change = changes.get(node) ?? {};
    changes.set(node, change);
    const size = path === 'weights' ? scene.nodes[node].morphWeights.length : VALUE_SIZES[path];
    const value = new Float64Array(size);
    sampleChannel(channel, clipTime, value);
    if (path === 'weights') change.morphWeights = Array.from(value);
    else if (path === 'visible') change.visible = value[0] >= 0.5;
    else change[path] = value;
  }
  return changes;
}

/** Numbers in one value of a channel. A weights channel has one for each morph target. */
export const VALUE_SIZES = { translation: 3, rotation: 4, scale: 3, visible: 1 } as const;

function checkOverride(scene: Scene, node: number, override: NodeOverride): void {
  checkInteger('The node of an override', node, 0, scene.nodes.length - 1);
  for (const key of ['translation', 'rotation', 'scale', 'morphWeights'] as const) {
    const values = override[key];
    const size = scene.nodes[node][key].length;
    if (values === undefined || (values.length === size && values.every(Number.isFinite))) continue;
    throw new SteadylightError('bad-option', `The ${key} of node ${node} is [${values}]. Give ${size} finite numbers.`);
  }
}

/** world[node] = world[parent] * T * R * S, where the quaternion need not be of unit length. */
function placeNode(
  world: Float64Array,
  node: number,
  parent: number,
  translation: ArrayLike<number>,
  rotation: ArrayLike<number>,
  scale: ArrayLike<number>,
): void {
  const x = rotation[0];
  const y = rotation[1];
  const z = rotation[2];
  const w = rotation[3];
  const k = 2 / (x * x + y * y + z * z + w * w || 1);
  const above = parent < 0 ? IDENTITY : world;
  const from = 16 * Math.max(parent, 0);
  const to = 16 * node;
  for (let row = 0; row < 3; row++) {
    const a = above[from + row];
    const b = above[from + 4 + row];
    const c = above[from + 8 + row];
    world[to + row] = scale[0] * (a + k * (b * (x * y + z * w) + c * (x * z - y * w) - a * (y * y + z * z)));
    world[to + 4 + row] = scale[1] * (b + k * (a * (x * y - z * w) + c * (y * z + x * w) - b * (x * x + z * z)));
    world[to + 8 + row] = scale[2] * (c + k * (a * (x * z + y * w) + b * (y * z - x * w) - c * (x * x + y * y)));
    world[to + 12 + row] = a * translation[0] + b * translation[1] + c * translation[2] + above[from + 12 + row];
  }
  world[to + 15] = 1;
}
