import { isDeformed } from '../../scene/posed-vertices.ts';
import type { Scene } from '../../scene/scene.ts';

/** Which objects go where in the tree. */
export interface TreePlan {
  /** The objects that stand still, then each set that the scene's animations move together. */
  readonly groups: readonly (readonly number[])[];
  /** The primitives that get a tree of their own, each with one of its objects. */
  readonly instanced: ReadonlyMap<number, number>;
}

/** Flattens instances into the world's tree, smallest first, while that adds at most `spareTriangles` to it. */
export function planTree(scene: Scene, spareTriangles: number): TreePlan {
  const usersOfPrimitive = new Map<number, number[]>();
  const groups = new Map<number, number[]>([[-1, []]]);
  const movers = moverOfNodes(scene);
  for (const [index, object] of scene.objects.entries()) {
    const deforms = isDeformed(scene, object);
    if (!deforms) addTo(usersOfPrimitive, object.primitive, index);
    addTo(groups, deforms ? scene.nodes.length + object.node : movers[object.node], index);
  }

  const trianglesOf = (primitive: number): number => scene.primitives[primitive].indices.length / 3;
  const instanced = new Map<number, number>();
  let spare = spareTriangles;
  for (const [primitive, users] of [...usersOfPrimitive].sort(([a], [b]) => trianglesOf(a) - trianglesOf(b))) {
    const copies = (users.length - 1) * trianglesOf(primitive);
    if (copies <= spare) spare -= copies;
    else instanced.set(primitive, users[0]);
  }
  return { groups: [...groups.values()], instanced };
}

export function isInstance(scene: Scene, plan: TreePlan, object: number): boolean {
  return plan.instanced.has(scene.objects[object].primitive) && !isDeformed(scene, scene.objects[object]);
}

/** For each node, the nearest of itself and its ancestors that an animation or a host moves, or -1. */
function moverOfNodes({ nodes, animations }: Scene): Int32Array {
  const movers = new Int32Array(nodes.length).fill(-1);
  for (const { node, path } of animations.flatMap(({ channels }) => channels)) {
    if (path !== 'weights') movers[node] = node;
  }
  for (const [node, { parent, moves }] of nodes.entries()) {
    if (moves) movers[node] = node;
    if (movers[node] < 0 && parent >= 0) movers[node] = movers[parent];
  }
  return movers;
}

function addTo(lists: Map<number, number[]>, key: number, value: number): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
