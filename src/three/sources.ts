import type { BufferGeometry, Material, Object3D } from 'three';
import type { ByteImage } from '../image/image.ts';
import type { Primitive } from '../scene/scene.ts';
import { watchGeometry } from './attributes.ts';
import type { ImageRecipe } from './images.ts';
import { keyOfNeeds, type Look, lookOf, type VertexNeeds } from './look.ts';
import { type CornerRange, convertPrimitive } from './primitive.ts';
import { type ThreeMaterial, watchMaterial } from './three-material.ts';
import type { Warn } from './warnings.ts';
import { Watch } from './watch.ts';

/** What a material looks like now. */
export interface LookSource {
  readonly look: Look;
}

/** One state of a geometry, with what has been made from it. */
export type GeometryState = Map<string, Promise<Primitive>>;

interface Followed<Value> {
  readonly watch: Watch;
  round: number;
  value: Value;
}

/** Follows the materials and geometries of a scene, and keeps what was converted for the next build. */
export class Sources {
  readonly warn: Warn;
  /** Meshes whose transform has changed since they were first seen. */
  readonly moved = new WeakSet<Object3D>();
  readonly #materials = new WeakMap<Material, Followed<{ look: Look }>>();
  readonly #geometries = new WeakMap<BufferGeometry, Followed<GeometryState>>();
  #images = new Map<string, ByteImage>();
  #round = 0;

  constructor(warn: Warn) {
    this.warn = warn;
  }

  /** However many meshes share a material or geometry, it is checked once in each round. */
  beginRound(): void {
    this.#round++;
  }

  /** The same object for as long as the material lives. Its `look` is replaced when the material changes. */
  material(material: Material): LookSource {
    let followed = this.#materials.get(material);
    if (followed?.round === this.#round) return followed.value;
    const watch = followed?.watch ?? new Watch();
    watchMaterial(watch, material as ThreeMaterial);
    if (watch.hasChanged() || !followed) {
      const look = lookOf(material as ThreeMaterial, this.warn);
      followed ??= { watch, round: 0, value: { look } };
      followed.value.look = look;
      this.#materials.set(material, followed);
    }
    followed.round = this.#round;
    return followed.value;
  }

  /** Another object whenever the geometry has changed. */
  geometry(geometry: BufferGeometry): GeometryState {
    let followed = this.#geometries.get(geometry);
    if (followed?.round === this.#round) return followed.value;
    const watch = followed?.watch ?? new Watch();
    watchGeometry(watch, geometry);
    if (watch.hasChanged() || !followed) {
      followed = { watch, round: 0, value: new Map() };
      this.#geometries.set(geometry, followed);
    }
    followed.round = this.#round;
    return followed.value;
  }

  primitive(geometry: BufferGeometry, range: CornerRange, needs: VertexNeeds): Promise<Primitive> {
    const made = this.geometry(geometry);
    const key = `${range.start} ${range.end} ${keyOfNeeds(needs)}`;
    const primitive = made.get(key) ?? convertPrimitive(geometry, range, needs, this.warn);
    made.set(key, primitive);
    return primitive;
  }

  /** Forgets all other images. */
  images(recipes: readonly ImageRecipe[]): ByteImage[] {
    this.#images = new Map(recipes.map(({ key, make }) => [key, this.#images.get(key) ?? make(this.warn)]));
    return [...this.#images.values()];
  }
}
