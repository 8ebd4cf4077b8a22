import { BaseSequencer, type TestSpecification } from 'vitest/node';

const LONGEST = /\/(viewer|controls|pytorch-parity|install|bench-quality|tracer)\.test\.ts$/;

/** On a fresh clone Vitest orders files by size, and a long one that starts last leaves the other cores idle. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
