import type { BufferAttribute } from 'three';
import { DEFAULT_MATERIAL, type Material, type TextureRef, type TextureSlot } from '../scene/material.ts';
import type { ImageRecipe } from './images.ts';
import type { Look } from './look.ts';

/** What a material looks like now. */
export interface LookSource {
  readonly current: Look;
}

/** An instance's colour, with 16 bits for each channel. */
export type Tint = number;

/** A place in the scene's list of materials, shared by all objects of one material and tint. */
export interface Slot {
  readonly index: number;
  readonly source: LookSource;
  readonly tint: Tint;
  look?: Look;
  users: number;
}

/** An instance's colour may be up to four times white, to brighten a dark material. */
const TINT_ONE = 2 ** 14;
const TINT_STEPS = 2 ** 16;
export const NO_TINT: Tint = TINT_ONE * (1 + TINT_STEPS + TINT_STEPS ** 2);
const FEWEST_SPARE_SLOTS = 64;
const SPARE: Material = { ...DEFAULT_MATERIAL, name: 'spare' };

export function tintOf(colors: BufferAttribute, instance: number): Tint {
  let tint = 0;
  for (let c = 2; c >= 0; c--) {
    const steps = Math.round(colors.getComponent(instance, c) * TINT_ONE);
    tint = tint * TINT_STEPS + (Math.min(Math.max(steps, 0), TINT_STEPS - 1) || 0);
  }
  return tint;
}

/**
 * Numbers a scene's materials and images. It grows until `seal`. After that, new materials take spare slots and those
 * that have fallen out of use, and may read only images that are there.
 */
export class MaterialTable {
  readonly #slots = new Map<LookSource, Map<Tint, Slot>>();
  readonly #free: number[] = [];
  readonly #images = new Map<string, { index: number; recipe: ImageRecipe }>();
  #count = 0;
  #isSealed = false;
  /** By slot index, since they were last cleared. */
  readonly edits = new Map<number, Material>();

  seal(): { materials: Material[]; images: ImageRecipe[] } {
    const length = this.#count + Math.max(FEWEST_SPARE_SLOTS, this.#count >> 3);
    const materials = Array.from({ length }, (_, index) => this.edits.get(index) ?? SPARE);
    for (let index = length - 1; index >= this.#count; index--) this.#free.push(index);
    this.#isSealed = true;
    this.edits.clear();
    return { materials, images: [...this.#images.values()].map(({ recipe }) => recipe) };
  }

  canShow({ maps }: Look): boolean {
    return !this.#isSealed || maps.every(({ image }) => this.#images.has(image.key));
  }

  /** The up-to-date slot for an object that has had `held`, or undefined if none is left. Ask `canShow` first. */
  take(source: LookSource, tint: Tint, held?: Slot): Slot | undefined {
    const slot = held?.source === source && held.tint === tint ? held : this.#exchange(source, tint, held);
    if (slot && slot.look !== source.current) {
      slot.look = source.current;
      this.edits.set(slot.index, this.#materialOf(source.current, tint));
    }
    return slot;
  }

  #exchange(source: LookSource, tint: Tint, held: Slot | undefined): Slot | undefined {
    let slot = this.#slots.get(source)?.get(tint);
    if (!slot && this.#isSealed && this.#free.length === 0 && held?.users !== 1) return undefined;
    if (held) this.#release(held);
    slot ??= { index: this.#free.pop() ?? this.#count++, source, tint, users: 0 };
    slot.users++;
    this.#slots.set(source, (this.#slots.get(source) ?? new Map()).set(tint, slot));
    return slot;
  }

  #release(slot: Slot): void {
    if (--slot.users > 0) return;
    const tints = this.#slots.get(slot.source);
    tints?.delete(slot.tint);
    if (tints?.size === 0) this.#slots.delete(slot.source);
    this.#free.push(slot.index);
  }

  #materialOf({ factors, maps }: Look, tint: Tint): Material {
    const textures: Partial<Record<TextureSlot, TextureRef>> = {};
    for (const { slot, image: recipe, uvSet, sampling } of maps) {
      const image = this.#images.get(recipe.key) ?? { index: this.#images.size, recipe };
      this.#images.set(recipe.key, image);
      textures[slot] = { image: image.index, uvSet, ...sampling };
    }
    const tinted = (c: number): number =>
      (factors.baseColor[c] * (Math.floor(tint / TINT_STEPS ** c) % TINT_STEPS)) / TINT_ONE;
    return { ...factors, baseColor: [tinted(0), tinted(1), tinted(2)], textures };
  }
}
