import type { Bindings } from '../gpu/kernel.ts';
import { disposeOnFailure, type Resources } from '../gpu/resources.ts';
import { checkInteger, withDefaults } from '../options.ts';
import type { Bounds } from '../scene/bounds.ts';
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
import { type KernelSet, TracerKernels } from './tracer-kernels.ts';

export interface TracerOptions extends TaskOptions, Partial<MaterialOptions> {
  readonly environment: Environment;
  /** The rest pose by default. The ground lies under this pose, and stays there. */
  readonly pose?: Pose;
  /** Whether to compile spare kernels in the background, for edits that bring a new feature. True by default. */
  readonly editable?: boolean;
}

interface Ground {
  readonly groundCenter: Vector3;
  readonly groundRadius: number;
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
    const { environment, pose = poseScene(scene), editable = true, textureBudgetBytes, ...task } = given;
    checkLightCount(scene);
    const resources = parent.child();
    return disposeOnFailure(resources, async () => {
      const sky = new GpuSky(resources, environment);
      const [kernels, materials, geometry] = await Promise.all([
        TracerKernels.compile(resources.device, scene, { editable }),
        GpuMaterials.create(resources, scene, { textureBudgetBytes }),
        GpuGeometry.create(resources, scene, pose, task).then((built) => {
          task.onProgress?.({ step: 'Compiling shaders', fraction: 0 });
          return built;
        }),
      ]);
      task.signal?.throwIfAborted();
      task.onProgress?.({ step: 'Compiling shaders', fraction: 1 });
      const lights = new GpuLights(resources, kernels.refitLights);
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

  updateMaterial(index: number, material: Material): void {
    checkInteger('The material index', index, 0, this.#scene.materials.length - 1);
    const scene = { ...this.#scene, materials: this.#scene.materials.with(index, material) };
    // Either may refuse the edit, and neither has then changed anything.
    const kernels = this.#parts.kernels.choose(scene);
    this.#parts.materials.update(index, material);
    this.#kernels = kernels;
    this.#apply(scene);
  }

  updateLight(index: number, light: Light): void {
    checkInteger('The light index', index, 0, this.#scene.lights.length - 1);
    checkLight(this.#scene, light);
    this.#apply({ ...this.#scene, lights: this.#scene.lights.with(index, light) });
  }

  setVariant(nameOrIndex: number | string): void {
    const { variants, objects } = this.#scene;
    const { materials } = variants[chooseIndex('variant', variants, nameOrIndex)];
    this.#apply({ ...this.#scene, objects: objects.map((object, i) => ({ ...object, material: materials[i] })) });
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
    );
    lights.setMembers(scene, this.#pose);
    lights.refit(this.#pose, this.bindings);
    this.#scene = scene;
    this.#revision++;
  }
}

function groundUnder({ min, max }: Bounds): Ground {
  const diagonal = Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
  // Just below, so that a flat underside shades it.
  const height = min[1] - 1e-5 * (diagonal + Math.abs(min[1]));
  return { groundCenter: [(min[0] + max[0]) / 2, height, (min[2] + max[2]) / 2], groundRadius: diagonal };
}
