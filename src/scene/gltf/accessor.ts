import type { Accessor } from '@gltf-transform/core';

/** What 1.0 is stored as, by glTF component type. */
const NORMALIZED_ONE: Readonly<Record<number, number>> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };

const converted = new WeakMap<Accessor, Float32Array>();

/** The accessor's values with quantisation undone. All its users share the array. */
export function floatsOf(accessor: Accessor): Float32Array {
  const array = accessor.getArray() ?? new Float32Array();
  if (array instanceof Float32Array) return array;
  const known = converted.get(accessor);
  if (known) return known;
  const floats = new Float32Array(array);
  const one = accessor.getNormalized() && NORMALIZED_ONE[accessor.getComponentType()];
  if (one) for (let i = 0; i < floats.length; i++) floats[i] = Math.max(floats[i] / one, -1);
  converted.set(accessor, floats);
  return floats;
}

export function allFinite(values: Float32Array): boolean {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) return false;
  return true;
}

/** Finite as the 32-bit floats that they become. */
export function isFiniteList(values: readonly number[], length: number): boolean {
  const isFloat = (value: number): boolean => typeof value === 'number' && Number.isFinite(Math.fround(value));
  return Array.isArray(values) && values.length === length && values.every(isFloat);
}
