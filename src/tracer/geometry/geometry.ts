import deformVertices from '../../../shaders/tracer/geometry/deform-vertices.wgsl';
import deformerShader from '../../../shaders/tracer/geometry/deformer.wgsl';
import poseLeaves from '../../../shaders/tracer/geometry/pose-leaves.wgsl';
import refitNodes from '../../../shaders/tracer/geometry/refit-nodes.wgsl';
import { runInSlices } from '../../bvh/slices.ts';
import { type Bindings, compileKernel, compileKernels, type Kernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import { disposeOnFailure, type Resources } from '../../gpu/resources.ts';
import { packStructs } from '../../gpu/struct.ts';
import { type Bounds, sceneBounds } from '../../scene/bounds.ts';
import { hasDeformers } from '../../scene/posed-vertices.ts';
import type { Pose, Scene, TaskOptions } from '../../scene/scene.ts';
import { layOutDeformers, packDeformData } from './deformers.ts';
import { Job } from './job.ts';
import { layOutMeshes, packMeshes } from './mesh-data.ts';
import { type GeometryLayout, Placements } from './placements.ts';
import { Refit, type RefitKernels } from './refit.ts';
import { buildSceneTree, type SceneTree } from './scene-tree.ts';
import { planTree, type TreePlan } from './tree-plan.ts';

export interface GeometryOptions extends TaskOptions {
  /** How many triangles may be added by copying instances into the world's tree, where they are faster to trace. */
  readonly spareTriangles?: number;
}

/** About 20 MiB, and under a second of building. */
const DEFAULT_SPARE_TRIANGLES = 400_000;

interface Parts {
  readonly layout: GeometryLayout;
  readonly plan: TreePlan;
  readonly tree: SceneTree;
  readonly placements: Placements;
  readonly buffers: Bindings;
  readonly kernels: RefitKernels & { readonly deformVertices?: Kernel };
}

/** A scene's triangles on the GPU, in a tree that follows any pose without being rebuilt. */
export class GpuGeometry {
  /** For kernels that include the shaders of tracer/geometry. */
  readonly bindings: Bindings;
  readonly layout: GeometryLayout;
  readonly #device: GPUDevice;
  readonly #kernels: Parts['kernels'];
  readonly #placements: Placements;
  readonly #hasInstances: boolean;
  readonly #standsStill: Uint8Array;
  readonly #deform: Job;
  readonly #refitAnimated: Refit;
  readonly #refitWorld: Refit;
  #hasAlphaTest: boolean;
  #bounds: Bounds | undefined;

  /** What `constants.hasInstances` will be with the default options, so that kernels can compile meanwhile. */
  static needsInstances(scene: Scene): boolean {
    return planTree(scene, DEFAULT_SPARE_TRIANGLES).instanced.size > 0;
  }

  static create(resources: Resources, scene: Scene, pose: Pose, options: GeometryOptions = {}): Promise<GpuGeometry> {
    const scope = resources.child();
    return disposeOnFailure(scope, async () => {
      const [kernels, deform, parts] = await Promise.all([
        compileKernels(scope.device, { poseLeaves, refitNodes }),
        hasDeformers(scene) ? compileKernel(scope.device, deformVertices) : undefined,
        uploadScene(scope, scene, pose, options),
      ]);
      return new GpuGeometry(scope, { ...parts, kernels: { ...kernels, deformVertices: deform } });
    });
  }

  private constructor(resources: Resources, { layout, plan, tree, placements, buffers, kernels }: Parts) {
    const { scene, deforms } = layout;
    const { treeNodes, treeLeaves } = tree;
    const nodeBoxes = resources.buffer("scene's list of boxes", tree.nodeCount * refitNodes.structs.NodeBox.size);
    this.bindings = { ...buffers, treeNodes, treeLeaves, nodeBoxes, placements: placements.buffer };
    this.layout = layout;
    this.#device = resources.device;
    this.#kernels = kernels;
    this.#placements = placements;
    this.#hasInstances = plan.instanced.size > 0;
    this.#hasAlphaTest = scene.materials.some(({ alphaMode }) => alphaMode !== 'opaque');
    this.#standsStill = new Uint8Array(deforms.placementCount);
    for (const object of plan.groups[0]) this.#standsStill[object] = 1;
    this.#deform = new Job(resources, 0, deforms.vertexCount);
    this.#refitAnimated = new Refit(resources, [tree.world], (object) => !this.#standsStill[object]);
    this.#refitWorld = new Refit(resources, [tree.world], () => true);
    this.#refit(new Refit(resources, tree.instanced, () => true), this.#refitWorld);
  }

  /** Values for the shaders' overrides. `hasAlphaTest` turns on if an edit brings the first alpha-tested object. */
  get constants(): { readonly hasInstances: boolean; readonly hasAlphaTest: boolean } {
    return { hasInstances: this.#hasInstances, hasAlphaTest: this.#hasAlphaTest };
  }

  get pose(): Pose {
    return this.#placements.pose;
  }

  /** The box around what is visible. The first use after a move visits every vertex on the CPU. */
  get bounds(): Bounds {
    this.#bounds ??= sceneBounds(this.layout.scene, this.pose);
    return this.#bounds;
  }

  /** Uploads what has changed, and submits the work that poses it. */
  setPose(pose: Pose): void {
    const changed = this.#placements.setPose(pose);
    if (changed.length === 0) return;
    this.#bounds = undefined;
    this.#refit(changed.some((record) => this.#standsStill[record]) ? this.#refitWorld : this.#refitAnimated);
  }

  /** The lists have an entry for each object. */
  setObjectMaterials(
    materialOfObject: readonly number[],
    isAlphaTested: readonly boolean[],
    hasCulledBack: readonly boolean[] = [],
    hasCulledFront: readonly boolean[] = [],
  ): void {
    this.#placements.setMaterials(materialOfObject, isAlphaTested, hasCulledBack, hasCulledFront);
    this.#hasAlphaTest ||= isAlphaTested.includes(true);
  }

  #refit(...refits: Refit[]): void {
    submit(this.#device, (recorder) => {
      recorder.stage('pose');
      const { deformVertices } = this.#kernels;
      if (deformVertices) this.#deform.record(recorder, deformVertices, this.bindings);
      for (const refit of refits) refit.record(recorder, this.#kernels, this.bindings);
    });
  }
}

/** Each buffer is allocated before its contents are made, so that a scene that cannot fit is refused at once. */
async function uploadScene(
  resources: Resources,
  scene: Scene,
  pose: Pose,
  { spareTriangles = DEFAULT_SPARE_TRIANGLES, ...task }: GeometryOptions,
): Promise<Omit<Parts, 'kernels'>> {
  const { queue } = resources.device;
  const { Deformer } = deformerShader.structs;
  const meshes = layOutMeshes(scene);
  const deforms = layOutDeformers(scene, meshes);
  const layout = { scene, meshes, deforms };
  const meshData = resources.buffer("scene's list of vertices", meshes.bytes);
  const deformData = resources.buffer("scene's list of skin weights and morph targets", deforms.dataBytes);
  const deformers = resources.upload('deformers', packStructs(Deformer, deforms.deformers), Deformer.size);
  const placements = new Placements(resources, layout, pose);
  const plan = planTree(scene, spareTriangles);
  const tree = await runInSlices('Building the tree', buildSceneTree(resources, scene, pose, plan), task);
  queue.writeBuffer(meshData, 0, await runInSlices('Packing vertices', packMeshes(scene, meshes), task));
  queue.writeBuffer(deformData, 0, packDeformData(scene, deforms));
  return { layout, plan, tree, placements, buffers: { meshData, deformData, deformers } };
}
