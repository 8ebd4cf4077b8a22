import { PbfReader } from 'pbf';

const WIRE_VARINT = 0;
const WIRE_BYTES = 2;
const FIXED_LENGTHS: Readonly<Record<number, number>> = { 1: 8, 5: 4 };
const MAX_NAME_BYTES = 4096;
const utf8 = new TextDecoder();

/** One protobuf message, read by field number. An absent field gives zero or nothing; damaged bytes throw. */
export class Message {
  readonly #fields = new Map<number, (number | Uint8Array)[]>();
  readonly #spend: (fields: number) => void;

  /** `spend` hears of each field and listed integer before it is kept, nested ones too, and may throw to stop. */
  constructor(bytes: Uint8Array, spend: (fields: number) => void) {
    this.#spend = spend;
    const reader = new PbfReader(bytes);
    while (reader.pos < bytes.length) {
      spend(1);
      const field = reader.nextField();
      const values = this.#fields.get(field) ?? [];
      values.push(readValue(reader));
      if (field === 0 || reader.pos > bytes.length) throw new Error('a field is cut short');
      this.#fields.set(field, values);
    }
  }

  has(field: number): boolean {
    return this.#fields.has(field);
  }

  /** A repeated integer field, packed or not. */
  integers(field: number): number[] {
    const integers: number[] = [];
    this.eachInteger(field, (integer) => {
      this.#spend(1);
      integers.push(integer);
    });
    return integers;
  }

  /** For lists too long to keep as numbers. */
  eachInteger(field: number, visit: (integer: number) => void): void {
    for (const value of this.#fields.get(field) ?? []) {
      if (typeof value === 'number') {
        visit(value);
        continue;
      }
      const reader = new PbfReader(value);
      while (reader.pos < value.length) visit(reader.readVarint(true));
    }
  }

  integer(field: number): number {
    return this.integers(field).at(-1) ?? 0;
  }

  /** Each occurrence of a field that is not an integer. */
  chunks(field: number): Uint8Array[] {
    return (this.#fields.get(field) ?? []).map((value) => {
      if (typeof value === 'number') throw new Error(`field ${field} has the wrong type`);
      return value;
    });
  }

  strings(field: number): string[] {
    return this.chunks(field).map((bytes) => {
      if (bytes.length > MAX_NAME_BYTES) throw new Error(`a name has more than ${MAX_NAME_BYTES} bytes`);
      return utf8.decode(bytes);
    });
  }

  string(field: number): string {
    return this.strings(field).at(-1) ?? '';
  }

  messages(field: number): Message[] {
    return this.chunks(field).map((bytes) => new Message(bytes, this.#spend));
  }

  message(field: number): Message {
    return this.messages(field).at(-1) ?? new Message(new Uint8Array(), this.#spend);
  }
}

function readValue(reader: PbfReader): number | Uint8Array {
  if (reader.type === WIRE_VARINT) return reader.readVarint(true);
  const length = reader.type === WIRE_BYTES ? reader.readVarint() : FIXED_LENGTHS[reader.type];
  if (length === undefined) throw new Error('a field has an unknown type');
  reader.pos += length;
  return reader.buf.subarray(reader.pos - length, reader.pos);
}
