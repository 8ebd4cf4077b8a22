import type { Pose } from '../scene/scene.ts';

const NO_WEIGHTS: readonly number[] = [];

/** The pose of a scene whose nodes are all roots. It gives a new `Pose` only if something has changed. */
export class PoseWriter {
  #matrices = new Float32Array(16 * 64);
  readonly #visible: number[] = [];
  readonly #weights: (readonly number[])[] = [];
  #pose: Pose | undefined;

  /** Gives the number of the first. They start hidden, at the origin. */
  addNodes(count: number, morphTargetCount = 0): number {
    const first = this.#visible.length;
    if (16 * (first + count) > this.#matrices.length) {
      const larger = new Float32Array(32 * (first + count));
      larger.set(this.#matrices);
      this.#matrices = larger;
    }
    const weights = morphTargetCount > 0 ? new Array(morphTargetCount).fill(0) : NO_WEIGHTS;
    for (let node = first; node < first + count; node++) {
      for (let diagonal = 0; diagonal < 16; diagonal += 5) this.#matrices[16 * node + diagonal] = 1;
      this.#visible.push(0);
      this.#weights.push(weights);
    }
    return first;
  }

  isAt(node: number, elements: readonly number[]): boolean {
    const matrices = this.#matrices;
    for (let i = 0; i < 16; i++) if (matrices[16 * node + i] !== Math.fround(elements[i])) return false;
    return true;
  }

  /** Gives false, and leaves the node where it was, if the matrix is not finite. */
  place(node: number, elements: readonly number[]): boolean {
    if (this.isAt(node, elements)) return true;
    const matrices = this.#matrices;
    for (let i = 0; i < 16; i++) if (!Number.isFinite(Math.fround(elements[i]))) return false;
    for (let i = 0; i < 16; i++) matrices[16 * node + i] = elements[i];
    this.#pose = undefined;
    return true;
  }

  show(node: number, isVisible: boolean): void {
    if (this.#visible[node] === Number(isVisible)) return;
    this.#visible[node] = Number(isVisible);
    this.#pose = undefined;
  }

  /** Takes the node's weights from `values`, starting at `first`. */
  morph(node: number, values: ArrayLike<number>, first = 0): void {
    const weights = this.#weights[node];
    const weightOf = (target: number): number => (Number.isFinite(values[first + target]) ? values[first + target] : 0);
    if (weights.every((weight, target) => weight === weightOf(target))) return;
    this.#weights[node] = weights.map((_, target) => weightOf(target));
    this.#pose = undefined;
  }

  get pose(): Pose {
    this.#pose ??= {
      worldFromNode: this.#matrices.slice(0, 16 * this.#visible.length),
      visible: new Uint8Array(this.#visible),
      morphWeights: this.#weights.slice(),
    };
    return this.#pose;
  }
}
