import { MAX_TREE_DEPTH } from '../../bvh/wide-tree.ts';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import type { Recorder } from '../../gpu/recorder.ts';
import type { Resources } from '../../gpu/resources.ts';
import { Job } from './job.ts';
import type { PlacedTree } from './scene-tree.ts';

export interface RefitKernels {
  readonly poseLeaves: Kernel;
  readonly refitNodes: Kernel;
}

/** The dispatches that bring some objects' leaves up to date, and then the nodes above them, a level at a time. */
export class Refit {
  readonly #order: GPUBuffer;
  readonly #jobs: Job[] = [];

  constructor(resources: Resources, trees: readonly PlacedTree[], includesObject: (object: number) => boolean) {
    // The leaves, then the nodes by their height above those.
    const levels = Array.from({ length: 1 + MAX_TREE_DEPTH }, (): number[] => []);
    for (const tree of trees) addToLevels(levels, tree, includesObject);
    const order = new Uint32Array(levels.reduce((sum, level) => sum + level.length, 0));
    let first = 0;
    for (const level of levels) {
      if (level.length === 0) break;
      order.set(level, first);
      this.#jobs.push(new Job(resources, first, level.length));
      first += level.length;
    }
    this.#order = resources.upload('refit order', order);
  }

  record(recorder: Recorder, { poseLeaves, refitNodes }: RefitKernels, bindings: Bindings): void {
    for (const [level, job] of this.#jobs.entries()) {
      job.record(recorder, level === 0 ? poseLeaves : refitNodes, { ...bindings, refitOrder: this.#order });
    }
  }
}

function addToLevels(levels: number[][], placed: PlacedTree, includesObject: (object: number) => boolean): void {
  const { tree, firstNode, firstLeaf, objectOfLeaf } = placed;
  const heights = new Uint8Array(tree.nodeCount);
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    for (let slots = tree.leafSlots[node], leaf = tree.firstLeaf[node]; slots > 0; slots &= slots - 1, leaf++) {
      if (!includesObject(objectOfLeaf[leaf])) continue;
      levels[0].push(firstLeaf + leaf);
      heights[node] = 1;
    }
    for (let slots = tree.nodeSlots[node], child = tree.firstNode[node]; slots > 0; slots &= slots - 1, child++) {
      if (heights[child] > 0) heights[node] = Math.max(heights[node], heights[child] + 1);
    }
    if (heights[node] > 0) levels[heights[node]].push(firstNode + node);
  }
}
