// IEEE 754 half floats, as the bits that files and textures hold.

const scratch = new DataView(new ArrayBuffer(2));

export const MAX_HALF = 65_504;
const NAN = 0x7e00;

/** The bits of the half that is nearest to `value` as an f32, ties to even. */
export function encodeHalf(value: number): number {
  // A NaN's sign and payload vary by processor, and the bytes of a file should not.
  if (Number.isNaN(value)) return NAN;
  scratch.setFloat16(0, Math.fround(value), true);
  return scratch.getUint16(0, true);
}

export function decodeHalf(bits: number): number {
  scratch.setUint16(0, bits, true);
  return scratch.getFloat16(0, true);
}

let table: Float32Array | undefined;

/** The value of each half, by its bits. */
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
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const values = new Float32Array(bytes.length >> 1);
  for (let i = 0; i < values.length; i++) values[i] = view.getFloat16(2 * i, true);
  return values;
}
