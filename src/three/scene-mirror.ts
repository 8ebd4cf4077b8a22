import type { Camera, LOD, Object3D, RectAreaLight, Light as ThreeLight, Scene as ThreeScene } from 'three';
import { SteadylightError } from '../error.ts';
import type { Pose, Scene, SceneNode } from '../scene/scene.ts';
import type { SceneEdit } from '../tracer/tracer.ts';
import { PunctualMirror, RectangleMirror } from './light-mirror.ts';
import { MeshMirror } from './mesh-mirror.ts';
import type { AnyMesh } from './mesh-nodes.ts';
import type { Sources } from './sources.ts';
import { type Mirror, Stage } from './stage.ts';

export interface SceneState {
  readonly pose: Pose;
  /** Whether the scene has changed in a way that takes a new build. */
  readonly isStale: boolean;
  /** How many objects of the build have left the scene. */
  readonly removed: number;
  /** The visible ambient and hemisphere lights, which belong to the environment. */
  readonly skyLights: readonly ThreeLight[];
}

type Kind = 'mesh' | 'punctual' | 'rectangle' | 'sky' | 'lod' | 'untraceable' | 'group';

interface Entry {
  readonly kind: Kind;
  readonly mirror?: Mirror;
  round: number;
}

const AT_ORIGIN = { name: '', parent: -1, translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] } as const;

/** A three scene as one of ours, and the link by which that follows it. Every node is a root, placed by the pose. */
export class SceneMirror {
  readonly root: ThreeScene;
  /** Where things were when it was made. */
  readonly first: SceneState;
  readonly #stage: Stage;
  /** Of all that was there at the start, hidden or not, so that showing it later costs nothing. */
  readonly #entries = new Map<Object3D, Entry>();
  readonly #lists: Pick<Scene, 'materials' | 'images' | 'lights' | 'objects'>;
  #triangles = 0;
  #round = 0;

  constructor(sources: Sources, root: ThreeScene, camera: Camera) {
    const stage = new Stage(sources);
    this.root = root;
    this.#stage = stage;
    this.#beginRound();
    root.traverse((object) => {
      const kind = kindOf(object);
      const mirror = createMirror(stage, object, kind);
      mirror?.update();
      this.#triangles += mirror?.triangles ?? 0;
      this.#entries.set(object, { kind, mirror, round: 0 });
    });
    this.first = this.#walk(camera);
    const { materials, images } = stage.materials.seal();
    const objects = stage.objects.map((object, index) => ({ ...object, material: stage.materialOfObject[index] }));
    this.#lists = { materials, images: sources.images(images), lights: stage.lights, objects };
    this.#clearEdits();
  }

  /** The scene as it was when this was made. */
  async toScene(): Promise<Scene> {
    const { skins, movingNodes } = this.#stage;
    const primitives = await Promise.all(this.#stage.primitives);
    const nodes = this.first.pose.morphWeights.map(
      (morphWeights, node): SceneNode => ({ ...AT_ORIGIN, morphWeights, moves: movingNodes.has(node) }),
    );
    const name = this.root.name || 'The scene';
    const scene = { name, nodes, primitives, skins, cameras: [], animations: [], variants: [], warnings: [] };
    checkJoints({ ...scene, ...this.#lists });
    return { ...scene, ...this.#lists };
  }

  /** Looks at the whole scene again. What has changed in materials and lights waits for `applyEdits`. */
  update(camera: Camera): SceneState {
    this.#beginRound();
    return this.#walk(camera);
  }

  /** Calls `apply` if there are edits. If it throws, they are kept. */
  applyEdits(apply: (edits: SceneEdit) => void): void {
    const { materials, lightEdits, materialOfObject, hasNewObjectMaterials } = this.#stage;
    if (materials.edits.size + lightEdits.size === 0 && !hasNewObjectMaterials) return;
    apply({ materials: materials.edits, lights: lightEdits, ...(hasNewObjectMaterials && { materialOfObject }) });
    this.#clearEdits();
  }

  #clearEdits(): void {
    this.#stage.materials.edits.clear();
    this.#stage.lightEdits.clear();
    this.#stage.hasNewObjectMaterials = false;
  }

  #beginRound(): void {
    if (this.root.matrixWorldAutoUpdate) this.root.updateMatrixWorld();
    this.#stage.sources.round++;
  }

  #walk(camera: Camera): SceneState {
    const round = ++this.#round;
    const skyLights: ThreeLight[] = [];
    let isStale = false;
    let met = 0;
    const visit = (object: Object3D, isParentVisible: boolean): void => {
      const entry = this.#entries.get(object);
      const isVisible = isParentVisible && object.visible;
      if (entry) {
        entry.round = round;
        met++;
      }
      if (!isVisible || (object.layers.mask & camera.layers.mask) === 0) entry?.mirror?.hide();
      else if (entry?.mirror) isStale = !entry.mirror.update() || isStale;
      else isStale = this.#meet(object, entry?.kind ?? kindOf(object), camera, skyLights) || isStale;
      for (const child of object.children) visit(child, isVisible);
    };
    visit(this.root, true);
    const removed = this.#entries.size - met;
    // What is removed is only hidden, until it is most of what the tree holds.
    if (removed > 0 && this.#hideUnmet(round) > this.#triangles / 2) isStale = true;
    return { pose: this.#stage.poses.pose, isStale, removed, skyLights };
  }

  /** Deals with a visible object that has no mirror, and gives whether it needs one. */
  #meet(object: Object3D, kind: Kind, camera: Camera, skyLights: ThreeLight[]): boolean {
    if (kind === 'sky') skyLights.push(object as ThreeLight);
    if (kind === 'lod' && (object as LOD).autoUpdate) (object as LOD).update(camera);
    if (kind === 'untraceable') this.#stage.sources.warn(object, `a ${nameOfKind(object)} is left out.`);
    return kind === 'mesh' || kind === 'punctual' || kind === 'rectangle';
  }

  /** Gives the triangles of all that has left. */
  #hideUnmet(round: number): number {
    let triangles = 0;
    for (const entry of this.#entries.values()) {
      if (entry.round === round) continue;
      entry.mirror?.hide();
      triangles += entry.mirror?.triangles ?? 0;
    }
    return triangles;
  }
}

const UNTRACEABLE: Readonly<Record<string, string>> = {
  isPoints: 'point cloud',
  isLine: 'line',
  isLineSegments2: 'line',
  isSprite: 'sprite',
  isBatchedMesh: 'batched mesh',
  isLightProbe: 'light probe',
};

function nameOfKind(object: Object3D): string | undefined {
  for (const flag in UNTRACEABLE) if (flag in object) return UNTRACEABLE[flag];
  return undefined;
}

function kindOf(object: Object3D): Kind {
  if (nameOfKind(object)) return 'untraceable';
  if ('isMesh' in object) return 'mesh';
  if ('isPointLight' in object || 'isSpotLight' in object || 'isDirectionalLight' in object) return 'punctual';
  if ('isRectAreaLight' in object) return 'rectangle';
  if ('isAmbientLight' in object || 'isHemisphereLight' in object) return 'sky';
  return 'isLOD' in object ? 'lod' : 'group';
}

function createMirror(stage: Stage, object: Object3D, kind: Kind): Mirror | undefined {
  if (kind === 'mesh') return new MeshMirror(stage, object as AnyMesh);
  if (kind === 'punctual') return new PunctualMirror(stage, object as ThreeLight);
  return kind === 'rectangle' ? new RectangleMirror(stage, object as RectAreaLight) : undefined;
}

function checkJoints({ objects, primitives, skins }: Scene): void {
  for (const { primitive, skin } of objects) {
    if (skin === undefined) continue;
    const bones = skins[skin].joints.length;
    const stray = primitives[primitive].skinning?.joints.find((joint) => joint >= bones);
    if (stray === undefined) continue;
    const found = `A SkinnedMesh has the skinIndex ${stray}, and its skeleton has ${bones} bones`;
    throw new SteadylightError('bad-scene', `${found}. Bind it to the skeleton that it was made for.`);
  }
}
