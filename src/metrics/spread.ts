/** Repeated measurements of one thing. */
export interface Spread {
  readonly median: number;
  readonly min: number;
  readonly max: number;
  readonly count: number;
}

export function spreadOf(samples: readonly number[]): Spread {
  const sorted = samples.toSorted((a, b) => a - b);
  const count = sorted.length;
  return { median: (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2, min: sorted[0], max: sorted[count - 1], count };
}

/** A key that a sample lacks counts as 0 in it. */
export function spreadsOf(samples: readonly Readonly<Record<string, number>>[]): Record<string, Spread> {
  const keys = [...new Set(samples.flatMap((sample) => Object.keys(sample)))];
  return Object.fromEntries(keys.map((key) => [key, spreadOf(samples.map((sample) => sample[key] ?? 0))]));
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
