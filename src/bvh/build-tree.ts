import { BinaryTree } from './binary-tree.ts';
import type { Boxes } from './boxes.ts';
import { reinsertLargestNodes } from './reinsertion.ts';
import { partOfWork, type Work } from './slices.ts';
import { MAX_BINARY_HEIGHT, type WideTree, widenTree } from './wide-tree.ts';

/**
 * Builds a tree of at most MAX_TREE_DEPTH levels over leaves that come in consecutive groups. Each group gets a subtree
 * of its own, which stays good when the group moves. The first group, which may be empty, is what stands still.
 */
export function* buildTree(groupSizes: readonly number[], fillBoxes: (boxes: Boxes) => Work<void>): Work<WideTree> {
  const leafCount = groupSizes.reduce((sum, size) => sum + size, 0);
  const binary = new BinaryTree(leafCount);
  yield* partOfWork(0, 0.1, fillBoxes(binary.boxes));

  const topHeight = Math.ceil(Math.log2(groupSizes.length)) + 2;
  const roots: number[] = [];
  let first = 0;
  for (const size of groupSizes.filter((size) => size > 0)) {
    const [from, to] = [first, first + size].map((leaf) => 0.1 + (0.7 * leaf) / leafCount);
    roots.push(yield* partOfWork(from, to, buildGroup(binary, first, size, MAX_BINARY_HEIGHT - 1 - topHeight)));
    first += size;
  }

  // What moves is kept apart from what stands still, so that it stretches no box of that.
  const moving = Uint32Array.from(roots.splice(groupSizes[0] > 0 ? 1 : 0));
  if (moving.length > 0) roots.push(yield* partOfWork(0.8, 0.8, binary.join(moving, topHeight)));
  const root = roots.length > 0 ? yield* binary.join(Uint32Array.from(roots), 1) : 0;
  return yield* partOfWork(0.8, 1, widenTree(binary, root));
}

function* buildGroup(binary: BinaryTree, first: number, size: number, maxHeight: number): Work<number> {
  const leaves = new Uint32Array(size);
  for (let i = 0; i < size; i++) leaves[i] = first + i;
  const root = yield* partOfWork(0, 0.8, binary.join(leaves, maxHeight));
  if (size > 2) yield* partOfWork(0.8, 1, reinsertLargestNodes(binary, root, maxHeight));
  return root;
}
