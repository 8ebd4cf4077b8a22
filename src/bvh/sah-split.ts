import { addBox, type Boxes, boxArea, boxMiddle, clearBox, copyBox } from './boxes.ts';

const MOST_BINS = 32;

/** Splits runs of a list of nodes in two by the surface area heuristic, with their centres sorted into bins. */
export class SahSplitter {
  readonly #nodes: Uint32Array;
  /** The nodes' boxes, moved along with them so that each pass reads memory in order. */
  readonly #boxes: Boxes;
  readonly #binBoxes = new Float32Array(6 * MOST_BINS);
  readonly #binCounts = new Int32Array(MOST_BINS);
  readonly #costsAbove = new Float64Array(MOST_BINS);
  readonly #sum = new Float32Array(6);

  /** Reorders `nodes` in place. */
  constructor(nodes: Uint32Array, boxOfNode: Boxes) {
    this.#nodes = nodes;
    this.#boxes = new Float32Array(6 * nodes.length);
    for (let i = 0; i < nodes.length; i++) copyBox(this.#boxes, i, boxOfNode, nodes[i]);
  }

  /** Where the second part starts. Neither part is empty or has more than `largestPart` nodes. */
  split(start: number, end: number, largestPart: number): number {
    if (end - start === 2) return start + 1;
    const boxes = this.#boxes;
    const bins = Math.min(MOST_BINS, 2 + end - start);
    let [bestCost, bestAxis, bestBin, bestLow, bestScale] = [Infinity, -1, 0, 0, 0];
    for (let axis = 0; axis < 3; axis++) {
      let low = Infinity;
      let high = -Infinity;
      for (let i = start; i < end; i++) {
        const middle = boxMiddle(boxes, i, axis);
        if (middle < low) low = middle;
        if (middle > high) high = middle;
      }
      const scale = (bins - 0.001) / (high - low);
      if (!(scale > 0 && scale < Infinity)) continue;
      this.#fillBins(start, end, bins, axis, low, scale);
      clearBox(this.#sum, 0);
      for (let bin = 0, below = 0; bin < bins - 1; bin++) {
        if (this.#binCounts[bin] === 0) continue;
        addBox(this.#sum, 0, this.#binBoxes, bin);
        below += this.#binCounts[bin];
        const cost = below * boxArea(this.#sum, 0) + this.#costsAbove[bin];
        if (!(cost < bestCost) || Math.max(below, end - start - below) > largestPart) continue;
        bestCost = cost;
        bestAxis = axis;
        bestBin = bin;
        bestLow = low;
        bestScale = scale;
      }
    }
    if (bestAxis < 0) return (start + end) >>> 1;

    let middle = start;
    for (let i = start; i < end; i++) {
      if ((((boxMiddle(boxes, i, bestAxis) - bestLow) * bestScale) | 0) <= bestBin) this.#swap(i, middle++);
    }
    return middle;
  }

  #fillBins(start: number, end: number, bins: number, axis: number, low: number, scale: number): void {
    const boxes = this.#boxes;
    const binBoxes = this.#binBoxes;
    const counts = this.#binCounts;
    for (let bin = 0; bin < bins; bin++) counts[bin] = 0;
    for (let i = start; i < end; i++) {
      const bin = ((boxMiddle(boxes, i, axis) - low) * scale) | 0;
      if (counts[bin]++ === 0) copyBox(binBoxes, bin, boxes, i);
      else addBox(binBoxes, bin, boxes, i);
    }
    clearBox(this.#sum, 0);
    for (let bin = bins - 1, above = 0, cost = Infinity; bin > 0; bin--) {
      if (counts[bin] > 0) {
        addBox(this.#sum, 0, binBoxes, bin);
        above += counts[bin];
        cost = above * boxArea(this.#sum, 0);
      }
      this.#costsAbove[bin - 1] = cost;
    }
  }

  #swap(a: number, b: number): void {
    const node = this.#nodes[a];
    this.#nodes[a] = this.#nodes[b];
    this.#nodes[b] = node;
    const boxes = this.#boxes;
    for (let i = 0; i < 6; i++) {
      const value = boxes[6 * a + i];
      boxes[6 * a + i] = boxes[6 * b + i];
      boxes[6 * b + i] = value;
    }
  }
}
