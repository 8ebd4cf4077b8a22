import punctualShader from '../../../shaders/tracer/lights/punctual-list.wgsl';
import refitShader from '../../../shaders/tracer/lights/refit-clusters.wgsl';
import { BufferUsage } from '../../gpu/flags.ts';
import type { Bindings, Kernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import { packStructs } from '../../gpu/struct.ts';
import type { Material } from '../../scene/material.ts';
import { samePose, sameValues, worldFromNode } from '../../scene/pose.ts';
import { isDeformed } from '../../scene/posed-vertices.ts';
import type { Light, Pose, Scene } from '../../scene/scene.ts';
import { buildLightTree, lightCount, type TreeMembers, triangleCount } from './light-tree.ts';
import { MAX_PUNCTUAL_LIGHTS, punctualRecord } from './punctual-lights.ts';

interface GpuTree {
  readonly key: string;
  readonly resources: Resources;
  readonly bindings: Bindings;
  readonly clusterCount: number;
  /** Deepest first. */
  readonly levels: readonly { readonly level: Uniform; readonly clusters: number }[];
}

const REFIT_THREADS = 256;
/** Trying a ray against this many triangles, one by one, costs much less than tracing it. */
const FEW_LIGHTS = 16;
/** A tree takes at most 128 bytes a light, so this many fit WebGPU's default limit on a buffer. */
export const MAX_SAMPLED_TRIANGLES = 1_000_000;

/** Emissive triangles and punctual lights on the GPU. */
export class GpuLights {
  readonly #resources: Resources;
  readonly #refit: Kernel;
  readonly #counts: Uniform;
  readonly #punctual: GPUBuffer;
  #tree: GpuTree | undefined;
  #inTree = 0;
  #nodes: readonly number[] = [];
  #hasDeformedEmitter = false;
  #suns: readonly Light[] = [];
  #local: readonly Light[] = [];
  /** Emissive objects left out of the tree for lack of room. They still shine, with more noise. */
  unsampledObjects = 0;

  constructor(resources: Resources, refit: Kernel) {
    const { LightCounts, PunctualLight } = punctualShader.structs;
    const usage = BufferUsage.UNIFORM | BufferUsage.COPY_DST;
    this.#resources = resources;
    this.#refit = refit;
    this.#counts = resources.uniform('light counts', LightCounts);
    this.#punctual = resources.buffer('punctual lights', MAX_PUNCTUAL_LIGHTS * PunctualLight.size, usage);
  }

  get bindings(): Bindings {
    return { lightCounts: this.#counts, punctualLights: this.#punctual, ...this.#tree?.bindings };
  }

  /** How many of the two kinds are present: directional lights, and those in the tree. */
  get kinds(): number {
    return Math.sign(this.#suns.length) + Math.sign(this.#inTree);
  }

  /** Takes the lights and emissive objects of `scene`. The tree is rebuilt only if they are other ones than before. */
  setMembers(scene: Scene, pose: Pose): void {
    this.#suns = scene.lights.filter(({ type }) => type === 'directional');
    this.#local = scene.lights.filter(({ type }) => type !== 'directional');
    const punctual = this.#local.map(({ node }, i) => ({ node, index: this.#suns.length + i }));
    const members = { objects: this.#emissiveObjects(scene), punctual };
    const key = JSON.stringify(members);
    if (key !== this.#tree?.key) {
      const tree = uploadTree(this.#resources.child(), scene, pose, members);
      this.#tree?.resources.dispose();
      this.#tree = { key, ...tree };
    }
    const emitters = members.objects.map((object) => scene.objects[object]);
    this.#nodes = [...emitters, ...scene.lights].map(({ node }) => node);
    this.#hasDeformedEmitter = emitters.some((object) => isDeformed(scene, object));
    this.#inTree = lightCount(scene, members);
    this.#counts.write({
      suns: this.#suns.length,
      punctual: scene.lights.length,
      inTree: this.#inTree,
      hasManyEmitters: (emitters.length > 0 && this.#inTree > FEW_LIGHTS) || this.unsampledObjects > 0,
      emitterClusters: emitters.length > 0 ? this.#tree.clusterCount : 0,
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
      for (const { level, clusters } of this.#tree?.levels ?? []) {
        recorder.dispatch(this.#refit, { ...sceneBindings, level }, Math.ceil(clusters / REFIT_THREADS));
      }
    });
  }

  /** Those with the fewest triangles first, as many as one buffer holds. */
  #emissiveObjects(scene: Scene): number[] {
    let room = MAX_SAMPLED_TRIANGLES;
    const emissive = scene.objects
      .flatMap(({ material }, object) => (isEmissive(scene.materials[material]) ? [object] : []))
      .map((object) => ({ object, triangles: triangleCount(scene, object) }))
      .sort((a, b) => a.triangles - b.triangles);
    const fitting = emissive.filter(({ triangles }) => {
      room -= triangles;
      return room >= 0;
    });
    this.unsampledObjects = emissive.length - fitting.length;
    return fitting.map(({ object }) => object);
  }
}

function isEmissive({ emissive, unlit }: Material): boolean {
  return !unlit && Math.max(...emissive) > 0;
}

function uploadTree(resources: Resources, scene: Scene, pose: Pose, members: TreeMembers): Omit<GpuTree, 'key'> {
  const { clusters, triangleClusters, levels } = buildLightTree(scene, pose, members);
  return {
    resources,
    bindings: {
      lightClusters: resources.upload('light tree', clusters),
      triangleClusters: resources.upload('light list', triangleClusters),
    },
    clusterCount: levels[levels.length - 1].end,
    levels: levels.toReversed().map(({ start, end }) => {
      const level = resources.uniform('light tree level', refitShader.structs.Level);
      level.write({ start, end });
      return { level, clusters: end - start };
    }),
  };
}
