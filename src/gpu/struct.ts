export interface StructLayout {
  readonly size: number;
  readonly members: Readonly<Record<string, { offset: number; type: 'f32' | 'u32' | 'i32' | StructLayout }>>;
}

export interface StructValues {
  readonly [member: string]: number | boolean | ArrayLike<number> | StructValues;
}

const SETTERS = { f32: 'setFloat32', u32: 'setUint32', i32: 'setInt32' } as const;

/** Writes members by name. Vectors, matrices and arrays are flat lists, padding included (12 for a mat3x3f). */
export function writeStruct(target: DataView, byteOffset: number, layout: StructLayout, values: StructValues): void {
  for (const name in values) {
    const member = layout.members[name];
    if (!member) throw new Error(`The struct has no member "${name}".`);
    const value = values[name];
    const at = byteOffset + member.offset;
    if (typeof member.type === 'object') {
      writeStruct(target, at, member.type, value as StructValues);
    } else if (typeof value === 'object') {
      const list = value as ArrayLike<number>;
      for (let i = 0; i < list.length; i++) target[SETTERS[member.type]](at + 4 * i, list[i], true);
    } else {
      target[SETTERS[member.type]](at, Number(value), true);
    }
  }
}

/** The bytes of an `array<Struct>`. */
export function packStructs(layout: StructLayout, elements: readonly StructValues[]): Uint8Array<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(layout.size * elements.length));
  for (const [i, values] of elements.entries()) writeStruct(view, i * layout.size, layout, values);
  return new Uint8Array(view.buffer);
}
