import emitterShader from '../../../shaders/tracer/lights/emitter-list.wgsl';
import punctualShader from '../../../shaders/tracer/lights/punctual-list.wgsl';
import refitShader from '../../../shaders/tracer/lights/refit-clusters.wgsl';
import { runAtOnce, runInSlices } from '../../bvh/slices.ts';
import { BufferUsage, TextureUsage } from '../../gpu/flags.ts';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import { packStructs } from '../../gpu/struct.ts';
import type { Material } from '../../scene/material.ts';
import { samePose, sameValues, worldFromNode } from '../../scene/pose.ts';
import { isDeformed } from '../../scene/posed-vertices.ts';
import type { Light, Pose, Scene, TaskOptions } from '../../scene/scene.ts';
import {
  buildLightTree,
  EMITTER_LIST_WIDTH,
  type LightTree,
  lightCount,
  type TreeMembers,
  triangleCount,
} from './light-tree.ts';
import { MAX_PUNCTUAL_LIGHTS, punctualRecord } from './punctual-lights.ts';

interface GpuTree {
  readonly key: string;
  readonly resources: Resources;
  readonly bindings: Bindings;
  /** Deepest first. */
  readonly levels: readonly { readonly level: Uniform; readonly clusters: number }[];
}

const REFIT_THREADS = 256;
/** As in emitter-list.wgsl. Trying a ray against this many triangles, one by one, costs less than tracing it. */
const MAX_AIM_TARGETS = 32;
/** A tree takes at most 128 bytes a light, so this many fit WebGPU's default limit on a buffer. */
export const MAX_SAMPLED_TRIANGLES = 1_000_000;

/** Emissive triangles and punctual lights on the GPU. */
export class GpuLights {
  readonly #resources: Resources;
  readonly #refit: Kernel;
  readonly #counts: Uniform;
  readonly #punctual: GPUBuffer;
  readonly #aimTargets: GPUBuffer;
  #tree: GpuTree;
  #inTree = 0;
  #nodes: readonly number[] = [];
  #hasDeformedEmitter = false;
  #suns: readonly Light[] = [];
  #local: readonly Light[] = [];
  /** Emissive objects left out of the tree for lack of room. They still shine, with more noise. */
  unsampledObjects = 0;

  /** Builds the tree in slices, so that a page stays responsive. Call `setMembers` and `refit` next. */
  static async create(
    resources: Resources,
    refit: Kernel,
    scene: Scene,
    pose: Pose,
    task: TaskOptions,
  ): Promise<GpuLights> {
    const members = membersOf(scene);
    const tree = await runInSlices('Sorting lights', buildLightTree(scene, pose, members), task);
    return new GpuLights(resources, refit, uploadTree(resources.child(), members, tree));
  }

  private constructor(resources: Resources, refit: Kernel, tree: GpuTree) {
    const { LightCounts, PunctualLight } = punctualShader.structs;
    const usage = BufferUsage.UNIFORM | BufferUsage.COPY_DST;
    const aimBytes = MAX_AIM_TARGETS * emitterShader.structs.AimTarget.size;
    this.#resources = resources;
    this.#refit = refit;
    this.#tree = tree;
    this.#counts = resources.uniform('light counts', LightCounts);
    this.#punctual = resources.buffer('punctual lights', MAX_PUNCTUAL_LIGHTS * PunctualLight.size, usage);
    this.#aimTargets = resources.buffer('aim targets', aimBytes, BufferUsage.UNIFORM | BufferUsage.STORAGE);
  }

  get bindings(): Bindings {
    const lists = { lightCounts: this.#counts, punctualLights: this.#punctual, aimTargets: this.#aimTargets };
    return { ...lists, ...this.#tree.bindings };
  }

  /** How many of the two kinds are present: directional lights, and those in the tree. */
  get kinds(): number {
    return Math.sign(this.#suns.length) + Math.sign(this.#inTree);
  }

  /** Takes the lights and emissive objects of `scene`. The tree is rebuilt only if they are other ones than before. */
  setMembers(scene: Scene, pose: Pose): void {
    this.#suns = scene.lights.filter(isSun);
    this.#local = scene.lights.filter((light) => !isSun(light));
    const members = membersOf(scene);
    if (JSON.stringify(members) !== this.#tree.key) {
      const tree = uploadTree(this.#resources.child(), members, runAtOnce(buildLightTree(scene, pose, members)));
      this.#tree.resources.dispose();
      this.#tree = tree;
    }
    const emitters = members.objects.map((object) => scene.objects[object]);
    this.#nodes = [...emitters, ...scene.lights].map(({ node }) => node);
    this.#hasDeformedEmitter = emitters.some((object) => isDeformed(scene, object));
    this.#inTree = lightCount(scene, members);
    this.unsampledObjects = members.unsampledObjects;
    const triangles = this.#inTree - this.#local.length;
    const hasManyEmitters = triangles > MAX_AIM_TARGETS || this.unsampledObjects > 0;
    this.#counts.write({
      suns: this.#suns.length,
      punctual: scene.lights.length,
      inTree: this.#inTree,
      hasManyEmitters,
      aimTargets: hasManyEmitters ? 0 : triangles,
    });
  }

  /** Whether any light may differ between two poses. */
  hasMoved(from: Pose, to: Pose): boolean {
    if (this.#hasDeformedEmitter) return !samePose(from, to);
    return this.#nodes.some(
      (node) =>
        from.visible[node] !== to.visible[node] || !sameValues(worldFromNode(from, node), worldFromNode(to, node)),
    );
  }

  /** Brings positions and powers up to date, after the geometry and materials in `sceneBindings`. */
  refit(pose: Pose, sceneBindings: Bindings): void {
    const { device } = this.#resources;
    const records = [...this.#suns, ...this.#local].map((light) => punctualRecord(light, pose));
    device.queue.writeBuffer(this.#punctual, 0, packStructs(punctualShader.structs.PunctualLight, records));
    if (this.#inTree === 0) return;
    submit(device, (recorder) => {
      recorder.stage('lights');
      for (const { level, clusters } of this.#tree.levels) {
        recorder.dispatch(this.#refit, { ...sceneBindings, level }, Math.ceil(clusters / REFIT_THREADS));
      }
    });
  }
}

/** Which kinds of light the scene has, apart from its sky. */
export function lightKindsOf({ lights, objects, materials }: Scene): { hasSuns: boolean; hasTree: boolean } {
  const hasTree = !lights.every(isSun) || objects.some(({ material }) => isEmissive(materials[material]));
  return { hasSuns: lights.some(isSun), hasTree };
}

/** Emissive objects with the fewest triangles come first, as many as one buffer holds. */
function membersOf(scene: Scene): TreeMembers & { readonly unsampledObjects: number } {
  let room = MAX_SAMPLED_TRIANGLES;
  const emissive = scene.objects
    .flatMap(({ material }, object) => (isEmissive(scene.materials[material]) ? [object] : []))
    .sort((a, b) => triangleCount(scene, a) - triangleCount(scene, b));
  const objects = emissive.filter((object) => {
    room -= triangleCount(scene, object);
    return room >= 0;
  });
  const local = scene.lights.filter((light) => !isSun(light));
  const punctual = local.map(({ node }, i) => ({ node, index: scene.lights.length - local.length + i }));
  return { objects, punctual, unsampledObjects: emissive.length - objects.length };
}

function isSun({ type }: Light): boolean {
  return type === 'directional';
}

function isEmissive({ emissive, unlit }: Material): boolean {
  return !unlit && Math.max(...emissive) > 0;
}

function uploadTree(resources: Resources, members: TreeMembers, { clusters, emitterList, levels }: LightTree): GpuTree {
  const size = { width: EMITTER_LIST_WIDTH, height: emitterList.length / 2 / EMITTER_LIST_WIDTH };
  const usage = TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_DST;
  const texture = resources.texture('list of emitters', size, 'rg32uint', { usage });
  resources.device.queue.writeTexture({ texture }, emitterList, { bytesPerRow: 8 * size.width }, size);
  return {
    key: JSON.stringify(members),
    resources,
    bindings: { lightClusters: resources.upload('light tree', clusters), emitterList: texture },
    levels: levels.toReversed().map(({ start, end }) => {
      const level = resources.uniform('light tree level', refitShader.structs.Level);
      level.write({ start, end });
      return { level, clusters: end - start };
    }),
  };
}
