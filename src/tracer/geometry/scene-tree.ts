import treeShader from '../../../shaders/tracer/geometry/tree.wgsl';
import { buildTree } from '../../bvh/build-tree.ts';
import { partOfWork, type Work } from '../../bvh/slices.ts';
import { pairTriangles, type TrianglePairs } from '../../bvh/triangle-pairs.ts';
import type { WideTree } from '../../bvh/wide-tree.ts';
import type { Resources } from '../../gpu/resources.ts';
import type { StructLayout } from '../../gpu/struct.ts';
import { isDeformed } from '../../scene/posed-vertices.ts';
import type { Pose, Scene } from '../../scene/scene.ts';
import { countLeaves, fillLeafBoxes, type Part } from './leaf-boxes.ts';
import { isInstance, type TreePlan } from './tree-plan.ts';

/** One tree within the shared lists of nodes and leaves. */
export interface PlacedTree {
  readonly tree: WideTree;
  readonly firstNode: number;
  readonly firstLeaf: number;
  readonly objectOfLeaf: Uint32Array;
}

/** The trees' shapes on the GPU. Their boxes and corners are left for a refit to fill. */
export interface SceneTree {
  readonly treeNodes: GPUBuffer;
  readonly treeLeaves: GPUBuffer;
  readonly nodeCount: number;
  readonly world: PlacedTree;
  readonly instanced: readonly PlacedTree[];
}

const { TreeNode, TreeLeaf } = treeShader.structs;
const WORLD_PAIR = 0;
const INSTANCED_PAIR = 0xffffffff;

export function* buildSceneTree(resources: Resources, scene: Scene, pose: Pose, plan: TreePlan): Work<SceneTree> {
  const pairsOfPrimitive = yield* partOfWork(0, 0.2, pairPrimitives(scene));
  const pairsOf = (object: number): TrianglePairs | undefined => pairsOfPrimitive.get(scene.objects[object].primitive);
  const worldGroups = plan.groups.map((objects) =>
    objects.map((object) => ({ object, pairs: isInstance(scene, plan, object) ? undefined : pairsOf(object) })),
  );
  const groupsOfTrees = [
    worldGroups,
    ...plan.instanced.values().map((object) => [[{ object, pairs: pairsOf(object) }]]),
  ];
  const leafCount = countLeaves(groupsOfTrees.flat(2));
  const treeLeaves = resources.buffer("scene's list of triangles", Math.max(1, leafCount) * TreeLeaf.size);

  const trees: PlacedTree[] = [];
  let [firstNode, firstLeaf] = [0, 0];
  for (const groups of groupsOfTrees) {
    const parts = groups.flat();
    const count = countLeaves(parts);
    const treePose = groups === worldGroups ? pose : undefined;
    const work = buildTree(groups.map(countLeaves), (boxes) => fillLeafBoxes(boxes, scene, parts, treePose));
    const [from, to] = [firstLeaf, firstLeaf + count].map((leaf) => 0.2 + (0.8 * leaf) / Math.max(1, leafCount));
    const tree = yield* partOfWork(from, to, work);
    trees.push({ tree, firstNode, firstLeaf, objectOfLeaf: new Uint32Array(count) });
    firstNode += tree.nodeCount;
    firstLeaf += count;
  }

  const [world, ...instanced] = trees;
  const rootOfPrimitive = new Map(plan.instanced.keys().map((primitive, i) => [primitive, instanced[i].firstNode]));
  const treeNodes = resources.buffer("scene's tree", firstNode * TreeNode.size);
  for (const [i, placed] of trees.entries()) {
    const linkOf = ({ object, pairs }: Part): number => {
      if (pairs) return placed === world ? WORLD_PAIR : INSTANCED_PAIR;
      return rootOfPrimitive.get(scene.objects[object].primitive) as number;
    };
    const { queue } = resources.device;
    queue.writeBuffer(treeNodes, placed.firstNode * TreeNode.size, packNodes(placed));
    yield 1;
    queue.writeBuffer(
      treeLeaves,
      placed.firstLeaf * TreeLeaf.size,
      packLeaves(placed, groupsOfTrees[i].flat(), linkOf),
    );
  }
  return { treeNodes, treeLeaves, nodeCount: firstNode, world, instanced };
}

function* pairPrimitives(scene: Scene): Work<Map<number, TrianglePairs>> {
  const deforms = new Map<number, boolean>();
  for (const object of scene.objects) {
    deforms.set(object.primitive, deforms.get(object.primitive) || isDeformed(scene, object));
  }
  const pairs = new Map<number, TrianglePairs>();
  for (const [primitive, isDeforming] of deforms) {
    const { indices, positions } = scene.primitives[primitive];
    const work = pairTriangles(indices, positions, isDeforming);
    pairs.set(primitive, yield* partOfWork(pairs.size / deforms.size, (pairs.size + 1) / deforms.size, work));
  }
  return pairs;
}

function wordOffsets(layout: StructLayout, ...members: string[]): number[] {
  return members.map((member) => layout.members[member].offset / 4);
}

function packNodes({ tree, firstNode, firstLeaf }: PlacedTree): Uint32Array<ArrayBuffer> {
  const stride = TreeNode.size / 4;
  const [childrenAt] = wordOffsets(TreeNode, 'children');
  const words = new Uint32Array(tree.nodeCount * stride);
  for (let node = 0; node < tree.nodeCount; node++) {
    const at = node * stride + childrenAt;
    words[at] = firstNode + tree.firstNode[node];
    words[at + 1] = firstLeaf + tree.firstLeaf[node];
    words[at + 2] = (tree.nodeSlots[node] << 8) | (tree.leafSlots[node] << 24);
  }
  return words;
}

/** Also fills `objectOfLeaf`. */
function packLeaves(
  { tree, objectOfLeaf }: PlacedTree,
  parts: readonly Part[],
  linkOf: (part: Part) => number,
): Uint32Array<ArrayBuffer> {
  const stride = TreeLeaf.size / 4;
  const [objectAt, firstAt, secondAt, linkAt] = wordOffsets(TreeLeaf, 'object', 'first', 'second', 'link');
  const placeOfLeaf = new Uint32Array(tree.leaves.length);
  for (let place = 0; place < placeOfLeaf.length; place++) placeOfLeaf[tree.leaves[place]] = place;
  const words = new Uint32Array(placeOfLeaf.length * stride);
  let leaf = 0;
  for (const part of parts) {
    const { object, pairs = [0, 0] } = part;
    const link = linkOf(part);
    for (let i = 0; i < pairs.length; i += 2) {
      const place = placeOfLeaf[leaf++];
      objectOfLeaf[place] = object;
      words[place * stride + objectAt] = object;
      words[place * stride + firstAt] = pairs[i];
      words[place * stride + secondAt] = pairs[i + 1];
      words[place * stride + linkAt] = link;
    }
  }
  return words;
}
