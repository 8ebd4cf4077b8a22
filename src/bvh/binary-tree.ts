import { addBox, type Boxes, copyBox } from './boxes.ts';
import { SahSplitter } from './sah-split.ts';
import type { Work } from './slices.ts';

/** Nodes below `leafCount` are the leaves, whose boxes the caller fills in. Inner nodes are added after them. */
export class BinaryTree {
  readonly leafCount: number;
  readonly boxes: Boxes;
  /** Two for each node. */
  readonly children: Uint32Array;
  readonly parents: Uint32Array;
  /** Levels below each node: 0 for a leaf. */
  readonly heights: Uint8Array;
  nodeCount: number;

  constructor(leafCount: number) {
    this.leafCount = leafCount;
    this.nodeCount = leafCount;
    this.boxes = new Float32Array(12 * leafCount);
    this.children = new Uint32Array(4 * leafCount);
    this.parents = new Uint32Array(2 * leafCount);
    this.heights = new Uint8Array(2 * leafCount);
  }

  /** Joins `nodes` under a root that is at most `maxHeight` levels above them, which must be enough to hold them. */
  *join(nodes: Uint32Array, maxHeight: number): Work<number> {
    if (nodes.length === 1) return nodes[0];
    const splitter = new SahSplitter(nodes, this.boxes);
    const root = this.nodeCount++;
    const pending = [root, 0, nodes.length, maxHeight];
    const link = (at: number, start: number, end: number, height: number): void => {
      this.children[at] = end - start === 1 ? nodes[start] : this.nodeCount++;
      this.parents[this.children[at]] = at >>> 1;
      if (end - start > 1) pending.push(this.children[at], start, end, height);
    };
    for (let effort = 0; pending.length > 0;) {
      const height = (pending.pop() as number) - 1;
      const end = pending.pop() as number;
      const start = pending.pop() as number;
      const node = pending.pop() as number;
      const middle = splitter.split(start, end, height < 30 ? 1 << height : nodes.length);
      link(2 * node + 1, middle, end, height);
      link(2 * node, start, middle, height);
      effort += end - start;
      if (effort < 20_000) continue;
      effort = 0;
      yield start / nodes.length;
    }
    for (let node = this.nodeCount - 1; node >= root; node--) this.fit(node);
    return root;
  }

  fit(node: number): void {
    const left = this.children[2 * node];
    const right = this.children[2 * node + 1];
    copyBox(this.boxes, node, this.boxes, left);
    addBox(this.boxes, node, this.boxes, right);
    this.heights[node] = 1 + Math.max(this.heights[left], this.heights[right]);
  }

  /** The inner nodes under `root`, parents before their children. */
  innerNodes(root: number): number[] {
    const order: number[] = [];
    for (const pending = [root]; pending.length > 0;) {
      const node = pending.pop() as number;
      if (node < this.leafCount) continue;
      order.push(node);
      pending.push(this.children[2 * node + 1], this.children[2 * node]);
    }
    return order;
  }
}
