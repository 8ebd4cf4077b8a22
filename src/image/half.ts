const scratch = new Float32Array(1);
const scratchBits = new Uint32Array(scratch.buffer);
let values: Float32Array | undefined;

export const MAX_HALF = 65_504;

/** The value of each 16-bit float, by its bits. A table, as whole images go through it. */
export function halfValues(): Float32Array {
  if (values) return values;
  values = new Float32Array(0x10000);
  for (let exponent = 0; exponent < 32; exponent++) {
    const step = 2 ** (Math.max(exponent, 1) - 25);
    for (let mantissa = 0; mantissa < 1024; mantissa++) {
      const finite = step * (exponent ? 1024 + mantissa : mantissa);
      const value = exponent < 31 ? finite : mantissa ? Number.NaN : Infinity;
      values[(exponent << 10) | mantissa] = value;
      values[0x8000 | (exponent << 10) | mantissa] = -value;
    }
  }
  return values;
}

/** The bits of the nearest 16-bit float, with ties to even. */
export function halfBits(value: number): number {
  scratch[0] = value;
  const sign = (scratchBits[0] >>> 16) & 0x8000;
  const magnitude = scratchBits[0] & 0x7fffffff;
  if (magnitude >= 0x477ff000) return sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
  if (magnitude >= 0x38800000) return sign | ((magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13);
  // Floats just above a half are as far apart as subnormal halves, so the sum does the rounding.
  scratch[0] = Math.abs(scratch[0]) + 0.5;
  return sign | (scratchBits[0] - 0x3f000000);
}
