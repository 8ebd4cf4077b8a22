import type { BinaryTree } from './binary-tree.ts';
import { boxArea, unionArea } from './boxes.ts';
import type { Work } from './slices.ts';

/** The share of the nodes that each round moves. Many more save only a few percent of the node visits. */
const ROUND_SHARES = [0.02, 0.08, 0.02];
const AREA_SAMPLES = 2048;
/** Bounds the search among boxes that all overlap. */
const MOST_VISITS = 512;

/**
 * Takes the largest nodes out of the tree one at a time, and puts each back where it adds the least area (Bittner,
 * Hapala and Havran 2013). Splitting by centres buries walls and floors among small things; this lifts them out.
 */
export function* reinsertLargestNodes(tree: BinaryTree, root: number, maxHeight: number): Work<void> {
  const editor = new TreeEditor(tree, root, maxHeight);
  const parents = tree.innerNodes(root);
  const nodeAt = (i: number): number => tree.children[2 * parents[i >> 1] + (i & 1)];
  const count = 2 * parents.length;
  const sample = new Float32Array(Math.min(count, AREA_SAMPLES));
  for (const [round, share] of ROUND_SHARES.entries()) {
    for (let i = 0; i < sample.length; i++) {
      sample[i] = boxArea(tree.boxes, nodeAt(Math.floor((i * count) / sample.length)));
    }
    const leastArea = sample.sort()[Math.floor((1 - share) * (sample.length - 1))];
    for (let i = 0; i < count; i++) {
      if (i % 1024 === 0) yield (round + i / count) / ROUND_SHARES.length;
      if (boxArea(tree.boxes, nodeAt(i)) > leastArea) editor.reinsert(nodeAt(i));
    }
  }
}

class TreeEditor {
  readonly #tree: BinaryTree;
  readonly #root: number;
  readonly #maxHeight: number;
  readonly #pending: Float64Array;

  constructor(tree: BinaryTree, root: number, maxHeight: number) {
    this.#tree = tree;
    this.#root = root;
    this.#maxHeight = maxHeight;
    this.#pending = new Float64Array(3 * (maxHeight + 2));
  }

  reinsert(node: number): void {
    const { children, parents } = this.#tree;
    const parent = parents[node];
    if (parent === this.#root) return;
    const siblingAt = 2 * parent + (children[2 * parent] === node ? 1 : 0);
    const sibling = children[siblingAt];
    this.#replace(parent, sibling);
    this.#fitAbove(sibling);
    const target = this.#bestSibling(node, sibling);
    this.#replace(target, parent);
    children[siblingAt] = target;
    parents[target] = parent;
    this.#tree.fit(parent);
    this.#fitAbove(parent);
  }

  /** A branch-and-bound search, which must beat the place that the node had. */
  #bestSibling(node: number, former: number): number {
    const { boxes, children, parents, heights, leafCount } = this.#tree;
    let best = former;
    let bestCost = unionArea(boxes, node, former);
    for (let above = parents[former]; above !== this.#root; above = parents[above]) {
      bestCost += unionArea(boxes, node, above) - boxArea(boxes, above);
    }
    const area = boxArea(boxes, node);
    const pending = this.#pending;
    pending[0] = this.#root;
    pending[1] = 0;
    pending[2] = this.#maxHeight;
    for (let size = 3, visits = 0; size > 0 && visits < MOST_VISITS; visits++) {
      size -= 3;
      const parent = pending[size];
      const growth = pending[size + 1];
      const heightLeft = pending[size + 2] - 1;
      if (!(growth + area < bestCost) || heights[node] >= heightLeft) continue;
      for (let side = 0; side < 2; side++) {
        const child = children[2 * parent + side];
        const cost = growth + unionArea(boxes, node, child);
        if (cost < bestCost && heights[child] < heightLeft) {
          best = child;
          bestCost = cost;
        }
        if (child < leafCount) continue;
        pending[size++] = child;
        pending[size++] = cost - boxArea(boxes, child);
        pending[size++] = heightLeft;
      }
    }
    return best;
  }

  #replace(node: number, replacement: number): void {
    const { children, parents } = this.#tree;
    const parent = parents[node];
    children[2 * parent + (children[2 * parent] === node ? 0 : 1)] = replacement;
    parents[replacement] = parent;
  }

  #fitAbove(node: number): void {
    for (let above = node; above !== this.#root;) {
      above = this.#tree.parents[above];
      this.#tree.fit(above);
    }
  }
}
