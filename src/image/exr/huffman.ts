// The Huffman code of 16-bit words that PIZ and DWA share.
import { viewOf } from '../byte-source.ts';

const HEADER_BYTES = 20;
const MAX_SYMBOL = 0x10000;
const MAX_CODE_BITS = 58;
/** Codes up to this long are found by one look-up. */
const TABLE_BITS = 14;
const LONG_GAP = 63;

class BitReader {
  position = 0;
  readonly #view: DataView;

  constructor(bytes: Uint8Array) {
    const padded = new Uint8Array(bytes.length + 4);
    padded.set(bytes);
    this.#view = viewOf(padded);
  }

  /** Up to 24 bits, the highest first. Past the end it throws. */
  peek(count: number): number {
    return (this.#view.getUint32(this.position >>> 3) << (this.position & 7)) >>> (32 - count);
  }

  take(count: number): number {
    const bits = this.peek(count);
    this.position += count;
    return bits;
  }
}

interface Code {
  /** By the next `TABLE_BITS` bits: 64 times the symbol plus its code's length, or 0 for a longer code. */
  readonly table: Int32Array;
  /** By length: the lowest code, and the symbols in the order of their codes. */
  readonly lowest: readonly number[];
  readonly symbols: readonly (readonly number[])[];
}

export function decodeHuffman(packed: Uint8Array, count: number): Uint16Array {
  const header = viewOf(packed);
  const [firstSymbol, repeatSymbol, , dataBits] = [0, 4, 8, 12].map((offset) => header.getUint32(offset, true));
  if (repeatSymbol > MAX_SYMBOL) throw new Error('A symbol is out of range.');
  const bits = new BitReader(packed.subarray(HEADER_BYTES));
  const code = readCode(bits, firstSymbol, repeatSymbol);
  bits.position = 8 * Math.ceil(bits.position / 8);
  const end = bits.position + dataBits;
  const words = new Uint16Array(count);
  let filled = 0;
  while (filled < count) {
    const entry = code.table[bits.peek(TABLE_BITS)];
    bits.position += entry & 63;
    const symbol = entry ? entry >> 6 : takeLongCode(bits, code);
    if (symbol !== repeatSymbol) {
      words[filled++] = symbol;
    } else {
      const repeats = bits.take(8);
      words.fill(words[filled - 1], filled, filled + repeats);
      filled += repeats;
    }
  }
  if (filled > count || bits.position > end) throw new Error('The codes do not fill the block.');
  return words;
}

/** The file gives only each symbol's length. Codes count up within a length, and longer codes come first. */
function readCode(bits: BitReader, firstSymbol: number, lastSymbol: number): Code {
  const symbols = Array.from({ length: MAX_CODE_BITS + 1 }, (): number[] => []);
  for (let symbol = firstSymbol; symbol <= lastSymbol;) {
    const length = bits.take(6);
    if (length === LONG_GAP) symbol += bits.take(8) + 6;
    else if (length > MAX_CODE_BITS) symbol += length - MAX_CODE_BITS + 1;
    else symbols[length].push(symbol++);
  }
  const table = new Int32Array(1 << TABLE_BITS);
  const lowest: number[] = [];
  for (let length = MAX_CODE_BITS, next = 0; length > 0; length--) {
    lowest[length] = next;
    const spare = TABLE_BITS - length;
    for (const symbol of symbols[length]) {
      if (spare >= 0) table.fill(64 * symbol + length, next << spare, (next + 1) << spare);
      next++;
    }
    next >>= 1;
  }
  return { table, lowest, symbols };
}

function takeLongCode(bits: BitReader, { lowest, symbols }: Code): number {
  let value = bits.take(TABLE_BITS);
  for (let length = TABLE_BITS + 1; length <= MAX_CODE_BITS; length++) {
    value = 2 * value + bits.take(1);
    const rank = value - lowest[length];
    if (rank >= 0 && rank < symbols[length].length) return symbols[length][rank];
  }
  throw new Error('A code stands for no symbol.');
}
