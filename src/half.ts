// IEEE 754 half floats. Node 20 has no Float16Array, and the polyfills take microseconds for each value.

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

export const MAX_HALF = 65_504;
const INFINITY = 0x7c00;
const NAN = 0x7e00;
const SUBNORMAL_STEP = 2 ** -24;

/** The bits of the half that is nearest to `value` as an f32, ties to even. */
export function encodeHalf(value: number): number {
  float[0] = value;
  const sign = (floatBits[0] >>> 16) & 0x8000;
  const magnitude = floatBits[0] & 0x7fffffff;
  if (magnitude > 0x7f800000) return NAN;
  if (magnitude >= 0x38800000) {
    const rounded = (magnitude - 0x38000000 + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    return sign | Math.min(rounded, INFINITY);
  }
  // Floats from 0.5 to 1 are one subnormal step apart, so this sum does the rounding.
  float[0] = Math.abs(float[0]) + 0.5;
  return sign | (floatBits[0] - 0x3f000000);
}

export function decodeHalf(bits: number): number {
  const magnitude = bits & 0x7fff;
  if (magnitude < 0x400) return (bits & 0x8000 ? -SUBNORMAL_STEP : SUBNORMAL_STEP) * magnitude;
  floatBits[0] = ((bits & 0x8000) << 16) | ((magnitude << 13) + (magnitude >= INFINITY ? 0x70000000 : 0x38000000));
  return float[0];
}

let table: Float32Array | undefined;

/** The value of each half, by its bits. A table, as whole images go through it. */
export function halfValues(): Float32Array {
  table ??= new Float32Array(0x10000).map((_, bits) => decodeHalf(bits));
  return table;
}

export function encodeHalves(values: ArrayLike<number>): Uint16Array<ArrayBuffer> {
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < halves.length; i++) halves[i] = encodeHalf(values[i]);
  return halves;
}

/** Little-endian halves, at any alignment. */
export function decodeHalves(bytes: Uint8Array): Float32Array<ArrayBuffer> {
  const values = new Float32Array(bytes.length >> 1);
  for (let i = 0; i < values.length; i++) values[i] = decodeHalf(bytes[2 * i] | (bytes[2 * i + 1] << 8));
  return values;
}
