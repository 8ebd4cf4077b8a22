import type { ByteImage } from '../../image/image.ts';
import { DEFAULT_MATERIAL, type Material, type Rgb, type TextureRef } from '../material.ts';
import type {
  AnimationChannel,
  Environment,
  Light,
  Primitive,
  Scene,
  SceneCamera,
  SceneNode,
  SceneObject,
  Skin,
  Vector3,
} from '../scene.ts';
import { aimed, DEGREES } from './maths.ts';

export type Placement = Partial<SceneNode>;

/** Clear glass that bounds a volume. */
export const GLASS: Partial<Material> = { transmission: 1, isVolume: true, roughness: 0 };

/** A placement at `from` that points a camera or light at `target`. */
export function facing(from: Vector3, target: Vector3): Placement {
  return { translation: from, rotation: aimed(from, target) };
}

/** Assembles a scene in code. Methods that add a thing give the index of its node. */
export class SceneBuilder {
  readonly #nodes: SceneNode[] = [];
  readonly #primitives: Primitive[] = [];
  readonly #objects: SceneObject[] = [];
  readonly #materials: Material[] = [];
  readonly #images: ByteImage[] = [];
  readonly #skins: Skin[] = [];
  readonly #lights: Light[] = [];
  readonly #cameras: SceneCamera[] = [];
  readonly #channels: AnimationChannel[] = [];

  /** Unlike glTF's, the default is a fairly rough non-metal. */
  material(values: Partial<Material> = {}): number {
    return this.#materials.push({ ...DEFAULT_MATERIAL, metallic: 0, roughness: 0.7, ...values }) - 1;
  }

  /** A surface with no specular reflection. */
  matte(baseColor: Rgb): number {
    return this.material({ baseColor, roughness: 1, specular: 0 });
  }

  emitter(emissive: Rgb, values: Partial<Material> = {}): number {
    return this.material({ baseColor: [0, 0, 0], specular: 0, emissive, ...values });
  }

  /** `repeat` is how often the image fits into one unit of UV. */
  texture(image: ByteImage, repeat = 1, turnDegrees = 0): TextureRef {
    const [cosine, sine] = [Math.cos, Math.sin].map((wave) => repeat * wave(turnDegrees * DEGREES));
    const transform = [cosine, sine, -sine, cosine, 0, 0] as const;
    return { image: indexIn(this.#images, image), uvSet: 0, wrap: ['repeat', 'repeat'], nearest: false, transform };
  }

  node(placement: Placement = {}): number {
    const atRest = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] } as const;
    return this.#nodes.push({ name: '', parent: -1, morphWeights: [], ...atRest, ...placement }) - 1;
  }

  /** Draws a shape at a new node. Adding the same shape again makes an instance of it. */
  add(shape: Primitive, material: number, placement: Placement = {}, skin?: Skin): number {
    const node = this.node({ morphWeights: shape.morphTargets.map(() => 0), ...placement });
    const object = { node, primitive: indexIn(this.#primitives, shape), material };
    this.#objects.push(skin ? { ...object, skin: indexIn(this.#skins, skin) } : object);
    return node;
  }

  light(values: Pick<Light, 'type' | 'intensity'> & Partial<Omit<Light, 'node'>>, placement: Placement): number {
    const node = this.node(placement);
    const cone = { innerConeAngle: 0, outerConeAngle: Math.PI / 4 };
    this.#lights.push({ name: values.type, color: [1, 1, 1], range: Infinity, ...cone, ...values, node });
    return node;
  }

  sun(towardsSun: Vector3, intensity: number, color: Rgb = [1, 1, 1]): number {
    return this.light({ type: 'directional', intensity, color }, { rotation: aimed(towardsSun, [0, 0, 0]) });
  }

  camera(name: string, from: Vector3, target: Vector3, fovDegrees = 40): number {
    const node = this.node({ name, ...facing(from, target) });
    const projection = { type: 'perspective', yFovRadians: fovDegrees * DEGREES } as const;
    this.#cameras.push({ name, node, projection, near: 0 });
    return node;
  }

  /** Adds a channel to the scene's one clip. The values are spread evenly over `duration` seconds. */
  animate(
    node: number,
    path: AnimationChannel['path'],
    duration: number,
    values: readonly (readonly number[])[],
    interpolation: 'step' | 'linear' = 'linear',
  ): void {
    const times = Float32Array.from(values, (_, key) => (duration * key) / (values.length - 1));
    this.#channels.push({ node, path, interpolation, times, values: new Float32Array(values.flat()) });
  }

  build(name: string, environment?: Environment, cuts?: readonly number[]): Scene {
    const channels = this.#channels;
    const duration = Math.max(0, ...channels.map(({ times }) => times[times.length - 1]));
    return {
      name,
      nodes: this.#nodes,
      primitives: this.#primitives,
      objects: this.#objects,
      materials: this.#materials,
      images: this.#images,
      skins: this.#skins,
      lights: this.#lights,
      cameras: this.#cameras,
      animations: channels.length > 0 ? [{ name, duration, channels, cuts }] : [],
      variants: [],
      environment,
      warnings: [],
    };
  }
}

function indexIn<T>(list: T[], item: T): number {
  const index = list.indexOf(item);
  return index >= 0 ? index : list.push(item) - 1;
}
