import type { Bindings } from '../gpu/kernel.ts';
import { disposeOnFailure, type Resources } from '../gpu/resources.ts';
import { checkInteger, withDefaults } from '../options.ts';
import { type Bounds, diagonalOf } from '../scene/bounds.ts';
import { chooseIndex } from '../scene/choose.ts';
import type { Material } from '../scene/material.ts';
import { poseScene } from '../scene/pose.ts';
import type { Environment, Light, Pose, Scene, TaskOptions, Vector3 } from '../scene/scene.ts';
import { GpuGeometry } from './geometry/geometry.ts';
import { GpuLights, MAX_SAMPLED_TRIANGLES } from './lights/gpu-lights.ts';
import { GpuSky } from './lights/gpu-sky.ts';
import { checkLight, checkLightCount } from './lights/punctual-lights.ts';
import { GpuMaterials, type MaterialOptions } from './materials/materials.ts';
import { hasCulledBack, isPassable } from './passage.ts';
import { type KernelChoices, type KernelSet, TracerKernels } from './tracer-kernels.ts';

export interface TracerOptions extends TaskOptions, Partial<MaterialOptions>, Partial<KernelChoices> {
  readonly environment: Environment;
  /** The rest pose by default. The ground lies under this pose, and stays there. */
  readonly pose?: Pose;
}

/** Changes to a scene that keep its geometry. The maps are by index. */
export interface SceneEdit {
  readonly materials?: ReadonlyMap<number, Material>;
  readonly lights?: ReadonlyMap<number, Light>;
  /** A material index for each object. */
  readonly materialOfObject?: readonly number[];
}

interface Ground {
  readonly groundCenter: Vector3;
  readonly sceneDiagonal: number;
}

interface Parts {
  readonly geometry: GpuGeometry;
  readonly materials: GpuMaterials;
  readonly sky: GpuSky;
  readonly lights: GpuLights;
  readonly kernels: TracerKernels;
}

const KNOWN_OPTIONS: TracerOptions = {
  environment: { radiance: [0, 0, 0] },
  pose: undefined,
  editable: undefined,
  specialised: undefined,
  textureBudgetBytes: undefined,
  signal: undefined,
  onProgress: undefined,
};

/** A scene on the GPU, which any number of views can trace. Edits apply to all work submitted after them. */
export class Tracer {
  readonly geometry: GpuGeometry;
  readonly ground: Ground;
  readonly #parts: Parts;
  #scene: Scene;
  #kernels: KernelSet;
  #pose: Pose;
  #revision = 0;

  static async create(parent: Resources, scene: Scene, options: TracerOptions): Promise<Tracer> {
    const given = withDefaults(KNOWN_OPTIONS, options);
    const {
      environment,
      pose = poseScene(scene),
      editable = true,
      specialised = true,
      textureBudgetBytes,
      ...task
    } = given;
    checkLightCount(scene);
    const resources = parent.child();
    return disposeOnFailure(resources, async () => {
      const kernels = new TracerKernels(resources, scene, { editable, specialised });
      const sky = new GpuSky(resources, environment);
      const build = async (): Promise<[GpuGeometry, GpuLights]> => {
        const geometry = await GpuGeometry.create(resources, scene, pose, task);
        const lights = await GpuLights.create(resources, kernels.refitLights, scene, pose, task);
        task.onProgress?.({ step: 'Compiling shaders', fraction: 0 });
        return [geometry, lights];
      };
      const [, materials, [geometry, lights]] = await Promise.all([
        kernels.prepare(scene, sky.isLit),
        GpuMaterials.create(resources, scene, { textureBudgetBytes }),
        build(),
      ]);
      task.signal?.throwIfAborted();
      task.onProgress?.({ step: 'Compiling shaders', fraction: 1 });
      void kernels.prepareForEdits();
      return new Tracer(scene, pose, { geometry, materials, sky, lights, kernels });
    });
  }

  private constructor(scene: Scene, pose: Pose, parts: Parts) {
    this.geometry = parts.geometry;
    this.ground = groundUnder(parts.geometry.bounds);
    this.#parts = parts;
    this.#scene = scene;
    this.#pose = pose;
    this.#kernels = parts.kernels.choose(scene);
    this.#apply(scene);
  }

  /** The scene with all edits applied. */
  get scene(): Scene {
    return this.#scene;
  }

  get pose(): Pose {
    return this.#pose;
  }

  /** Changes with every edit but that of the pose. */
  get revision(): number {
    return this.#revision;
  }

  /** What the GPU's copy leaves out, beyond the scene's own warnings. */
  get warnings(): readonly string[] {
    const { materials, lights } = this.#parts;
    if (lights.unsampledObjects === 0) return materials.warnings;
    const cause = `The scene has more than ${MAX_SAMPLED_TRIANGLES} emissive triangles`;
    return [...materials.warnings, `${cause}. The light of ${lights.unsampledObjects} objects will be noisier.`];
  }

  get bindings(): Bindings {
    const { geometry, materials, sky, lights } = this.#parts;
    return { ...geometry.bindings, ...materials.bindings, ...sky.bindings, ...lights.bindings };
  }

  get kernels(): KernelSet {
    return this.#kernels;
  }

  /** How many are lit of the sky, the directional lights and the local lights. */
  get lightKinds(): number {
    return Number(this.#parts.sky.isLit) + this.#parts.lights.kinds;
  }

  setPose(pose: Pose): void {
    this.geometry.setPose(pose);
    const { lights } = this.#parts;
    if (lights.hasMoved(this.#pose, pose)) lights.refit(pose, this.bindings);
    this.#pose = pose;
  }

  /** Makes many changes for the cost of one. If any is refused, none is made. */
  edit({ materials = new Map(), lights = new Map(), materialOfObject }: SceneEdit): void {
    const old = this.#scene;
    for (const [index, light] of lights) {
      checkInteger('The light index', index, 0, old.lights.length - 1);
      checkLight(old, light);
    }
    const objects =
      materialOfObject &&
      old.objects.map((object, i) => {
        checkInteger(`The material of object ${i}`, materialOfObject[i], 0, old.materials.length - 1);
        return { ...object, material: materialOfObject[i] };
      });
    const scene = {
      ...old,
      objects: objects ?? old.objects,
      materials: old.materials.map((material, i) => materials.get(i) ?? material),
      lights: old.lights.map((light, i) => lights.get(i) ?? light),
    };
    const kernels = this.#parts.kernels.choose(scene);
    this.#parts.materials.update(materials);
    this.#kernels = kernels;
    this.#apply(scene);
  }

  updateMaterial(index: number, material: Material): void {
    this.edit({ materials: new Map([[index, material]]) });
  }

  updateLight(index: number, light: Light): void {
    this.edit({ lights: new Map([[index, light]]) });
  }

  setVariant(nameOrIndex: number | string): void {
    const { variants } = this.#scene;
    this.edit({ materialOfObject: variants[chooseIndex('variant', variants, nameOrIndex)].materials });
  }

  /** Cheap if `radiance` is uniform or the same object as before. */
  setEnvironment(environment: Environment): void {
    this.#parts.sky.set(environment);
    this.#revision++;
  }

  #apply(scene: Scene): void {
    const { geometry, lights } = this.#parts;
    const materialOfObject = scene.objects.map(({ material }) => material);
    geometry.setObjectMaterials(
      materialOfObject,
      materialOfObject.map((material) => isPassable(scene, scene.materials[material])),
      materialOfObject.map((material) => hasCulledBack(scene.materials[material])),
      materialOfObject.map((material) => scene.materials[material].hiddenFromCamera === true),
    );
    lights.setMembers(scene, this.#pose);
    lights.refit(this.#pose, this.bindings);
    this.#scene = scene;
    this.#revision++;
  }
}

function groundUnder({ min, max }: Bounds): Ground {
  const diagonal = diagonalOf({ min, max });
  // Just below, so that a flat underside shades it.
  const height = min[1] - 1e-5 * (diagonal + Math.abs(min[1]));
  return { groundCenter: [(min[0] + max[0]) / 2, height, (min[2] + max[2]) / 2], sceneDiagonal: diagonal };
}
