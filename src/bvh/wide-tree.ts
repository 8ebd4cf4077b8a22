import type { BinaryTree } from './binary-tree.ts';
import { type Boxes, boxArea, boxMiddle } from './boxes.ts';
import type { Work } from './slices.ts';

/** Levels of nodes in a wide tree. The traversal stack in traverse.wgsl is sized by it. */
export const MAX_TREE_DEPTH = 16;
/** Eight slots can always take three binary levels. */
export const MAX_BINARY_HEIGHT = 3 * MAX_TREE_DEPTH;

/** The shape of a tree with eight slots a node, without boxes. Node 0 is the root, and parents precede children. */
export interface WideTree {
  readonly nodeCount: number;
  /** For each node, a bit for each slot that holds an inner node. Those follow each other from `firstNode`. */
  readonly nodeSlots: Uint8Array;
  readonly firstNode: Uint32Array;
  readonly leafSlots: Uint8Array;
  readonly firstLeaf: Uint32Array;
  /** For each leaf, which leaf of the binary tree it is. */
  readonly leaves: Uint32Array;
}

/** Merges binary nodes into wide ones of the least total area (Ylitie, Karras and Laine 2017, section 3.1). */
export function* widenTree(binary: BinaryTree, root: number): Work<WideTree> {
  const { leafCount } = binary;
  const capacity = Math.max(1, leafCount);
  const tree = {
    nodeCount: 1,
    nodeSlots: new Uint8Array(capacity),
    firstNode: new Uint32Array(capacity),
    leafSlots: new Uint8Array(capacity),
    firstLeaf: new Uint32Array(capacity),
    leaves: new Uint32Array(leafCount),
  };
  if (leafCount === 0) return tree;
  const plan = new MergePlan(binary);
  yield* plan.solve(root);

  const slots = new Int32Array(8);
  let leavesPlaced = 0;
  const pending = [{ node: 0, source: root, levelsBelow: MAX_TREE_DEPTH - 1 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, source, levelsBelow } = next;
    if (node % 1024 === 0) yield 0.4 + (0.6 * leavesPlaced) / leafCount;
    assignSlots(slots, plan.childrenOf(source, levelsBelow), binary.boxes, source);
    tree.firstNode[node] = tree.nodeCount;
    tree.firstLeaf[node] = leavesPlaced;
    for (let slot = 0; slot < 8; slot++) {
      if (slots[slot] >= leafCount) {
        tree.nodeSlots[node] |= 1 << slot;
        pending.push({ node: tree.nodeCount++, source: slots[slot], levelsBelow: levelsBelow - 1 });
      } else if (slots[slot] >= 0) {
        tree.leafSlots[node] |= 1 << slot;
        tree.leaves[leavesPlaced++] = slots[slot];
      }
    }
  }
  return tree;
}

class MergePlan {
  readonly #binary: BinaryTree;
  /** At 8 x node + n: the least area of the wide nodes that hold the node's subtree in n slots. 0 for a leaf. */
  readonly #costs: Float32Array;

  constructor(binary: BinaryTree) {
    this.#binary = binary;
    this.#costs = new Float32Array(8 * binary.nodeCount);
  }

  *solve(root: number): Work<void> {
    const { boxes, children } = this.#binary;
    const costs = this.#costs;
    const order = this.#binary.innerNodes(root);
    for (let i = order.length - 1; i >= 0; i--) {
      if (i % 16384 === 0) yield 0.4 * (1 - i / order.length);
      const node = order[i];
      const left = children[2 * node];
      const right = children[2 * node + 1];
      // The constant keeps nodes full where boxes have no area.
      let cost = boxArea(boxes, node) + 1e-30;
      let share = this.#leftShare(node, 8);
      cost += costs[8 * left + share] + costs[8 * right + 8 - share];
      costs[8 * node + 1] = cost;
      for (let slots = 2; slots < 8; slots++) {
        share = this.#leftShare(node, slots);
        cost = Math.min(cost, costs[8 * left + share] + costs[8 * right + slots - share]);
        costs[8 * node + slots] = cost;
      }
    }
  }

  /** The binary nodes in the slots of the wide node that stands for `node`. Each fits in `levelsBelow` levels. */
  childrenOf(node: number, levelsBelow: number): number[] {
    const { leafCount, children, heights } = this.#binary;
    if (node < leafCount) return [node];
    let chosen: number[] = [];
    this.#distribute(node, 8, chosen);
    if (chosen.every((child) => heights[child] <= 3 * levelsBelow)) return chosen;
    chosen = [node];
    for (let level = 0; level < 3; level++) {
      chosen = chosen.flatMap((at) => (at < leafCount ? [at] : [children[2 * at], children[2 * at + 1]]));
    }
    return chosen;
  }

  #distribute(node: number, slots: number, chosen: number[]): void {
    const share = this.#leftShare(node, slots);
    this.#place(this.#binary.children[2 * node], share, chosen);
    this.#place(this.#binary.children[2 * node + 1], slots - share, chosen);
  }

  #place(node: number, slots: number, chosen: number[]): void {
    if (this.#costs[8 * node + slots] < this.#costs[8 * node + 1]) this.#distribute(node, slots, chosen);
    else chosen.push(node);
  }

  /** How many of `slots` the left child should get. */
  #leftShare(node: number, slots: number): number {
    const left = 8 * this.#binary.children[2 * node];
    const right = 8 * this.#binary.children[2 * node + 1] + slots;
    let best = 1;
    let bestCost = Infinity;
    for (let share = 1; share < slots; share++) {
      const cost = this.#costs[left + share] + this.#costs[right - share];
      if (cost < bestCost) {
        best = share;
        bestCost = cost;
      }
    }
    return best;
  }
}

const affinities = new Float64Array(64);

/** Puts each child in the slot whose corner it lies towards, so that a ray's signs alone give a near-to-far order. */
function assignSlots(slots: Int32Array, children: readonly number[], boxes: Boxes, parent: number): void {
  affinities.fill(0);
  for (let child = 0; child < children.length; child++) {
    for (let axis = 0; axis < 3; axis++) {
      const offset = boxMiddle(boxes, children[child], axis) - boxMiddle(boxes, parent, axis);
      for (let slot = 0; slot < 8; slot++) affinities[8 * child + slot] += (slot >> axis) & 1 ? offset : -offset;
    }
  }
  for (let slot = 0; slot < 8; slot++) slots[slot] = slot;
  // Swapping any two that gain by it comes close to the best assignment within a few rounds.
  for (let round = 0, hasSwapped = true; hasSwapped && round < 4; round++) {
    hasSwapped = false;
    for (let a = 1; a < 8; a++) {
      for (let b = 0; b < a; b++) {
        const atA = slots[a];
        const atB = slots[b];
        const kept = affinities[8 * atA + a] + affinities[8 * atB + b];
        if (!(affinities[8 * atA + b] + affinities[8 * atB + a] > kept)) continue;
        slots[a] = atB;
        slots[b] = atA;
        hasSwapped = true;
      }
    }
  }
  for (let slot = 0; slot < 8; slot++) slots[slot] = slots[slot] < children.length ? children[slots[slot]] : -1;
}
