import type { BufferAttribute, BufferGeometry, InterleavedBufferAttribute } from 'three';
import type { Watch } from './watch.ts';

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

const GETTERS = ['getX', 'getY', 'getZ', 'getW'] as const;

/** A copy of `count` vertices from `first` on, with `size` floats each. Components that it lacks are 1. */
export function floatsOf(attribute: Attribute, size: number, first: number, count: number): Float32Array {
  const { array, itemSize } = attribute;
  const floats = new Float32Array(size * count);
  if (array instanceof Float32Array && itemSize === size && !('data' in attribute)) {
    floats.set(array.subarray(size * first, size * (first + count)));
    return floats;
  }
  if (itemSize < size) floats.fill(1);
  // three's getters undo interleaving, quantisation and halves.
  const stored = Math.min(count, attribute.count - first);
  for (const [component, name] of GETTERS.slice(0, Math.min(size, itemSize)).entries()) {
    const get = attribute[name].bind(attribute);
    for (let vertex = 0; vertex < stored; vertex++) floats[size * vertex + component] = get(first + vertex);
  }
  return floats;
}

/** Edits to an attribute count once `needsUpdate` is set, as they do in three. */
export function watchAttribute(watch: Watch, attribute: Attribute | null): void {
  watch.thing(attribute);
  if (attribute) watch.number('data' in attribute ? attribute.data.version : attribute.version);
}

export function watchGeometry(watch: Watch, geometry: BufferGeometry): void {
  const { attributes, groups, drawRange } = geometry;
  watchAttribute(watch, geometry.index);
  for (const name in attributes) watchAttribute(watch, attributes[name]);
  for (const target of geometry.morphAttributes.position ?? NO_TARGETS) watchAttribute(watch, target);
  watch.number(drawRange.start);
  watch.number(drawRange.count);
  for (const group of groups) {
    watch.number(group.start);
    watch.number(group.count);
    watch.number(group.materialIndex);
  }
}

const NO_TARGETS: readonly Attribute[] = [];
