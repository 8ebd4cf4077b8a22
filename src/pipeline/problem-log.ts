import type { InputProblem } from '../reconstruct/host/input-problems.ts';

/** Frames beyond this many go unchecked while their elders' readbacks are on the way. */
const MAX_PENDING = 4;

/** Collects what validation finds, and tells of each kind once. */
export class ProblemLog {
  readonly #onProblem: (problem: InputProblem) => void;
  readonly #found = new Map<InputProblem['kind'], InputProblem>();
  readonly #pending = new Set<Promise<void>>();

  constructor(onProblem = ({ message }: InputProblem): void => console.warn(`Steadylight: ${message}`)) {
    this.#onProblem = onProblem;
  }

  check(findProblems: () => Promise<InputProblem[]>): void {
    if (this.#pending.size >= MAX_PENDING) return;
    // A readback fails only with its device, and that is reported elsewhere.
    const done = findProblems()
      .catch(() => [])
      .then((problems) => {
        this.#pending.delete(done);
        for (const problem of problems.filter(({ kind }) => !this.#found.has(kind))) {
          this.#found.set(problem.kind, problem);
          this.#onProblem(problem);
        }
      });
    this.#pending.add(done);
  }

  async read(): Promise<InputProblem[]> {
    await Promise.all(this.#pending);
    return [...this.#found.values()];
  }
}
