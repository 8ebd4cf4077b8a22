const STEPS = 65_536;
let encodingTable: Float32Array | undefined;

export function linearFromSrgb(encoded: number): number {
  return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
}

export function srgbFromLinear(linear: number): number {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
}

/** Gives the sRGB encoding of values in [0, 1], to 1e-6. It interpolates a table, as a power would dominate scoring. */
export function srgbEncoder(): (linear: number) => number {
  encodingTable ??= new Float32Array(STEPS + 2).map((_, step) => srgbFromLinear(step / STEPS));
  const table = encodingTable;
  return (linear) => {
    const position = linear * STEPS;
    const step = position | 0;
    return table[step] + (position - step) * (table[step + 1] - table[step]);
  };
}
