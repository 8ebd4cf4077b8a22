// The two ranges that glTF gives most of a material's factors.

export function positive(value: number): number {
  return Math.max(value, 0);
}

export function unit(value: number): number {
  return Math.min(positive(value), 1);
}
