import type { Light, Primitive, SceneObject, Skin } from '../scene/scene.ts';
import { MaterialTable } from './material-table.ts';
import { PoseWriter } from './pose-writer.ts';
import type { Sources } from './sources.ts';

/** Stands for one of three's meshes or lights in a converted scene. */
export interface Mirror {
  /** What it costs the tree, for judging when removed objects are worth a rebuild. */
  readonly triangles: number;
  /** Shows the object as it is now. Gives false if that takes something that only a new build can give. */
  update(): boolean;
  /** For an object that is hidden or gone. */
  hide(): void;
}

/** The lists of one converted scene. Mirrors add to them while it is built, and edit them in place afterwards. */
export class Stage {
  readonly sources: Sources;
  readonly poses = new PoseWriter();
  readonly materials = new MaterialTable();
  readonly primitives: Promise<Primitive>[] = [];
  readonly objects: Omit<SceneObject, 'material'>[] = [];
  readonly skins: Skin[] = [];
  readonly lights: Light[] = [];
  readonly materialOfObject: number[] = [];
  /** Nodes that were seen to move before this build, so that the tree keeps them apart. */
  readonly movingNodes = new Set<number>();
  readonly lightEdits = new Map<number, Light>();
  hasNewObjectMaterials = false;
  readonly #primitiveIndices = new Map<Promise<Primitive>, number>();

  constructor(sources: Sources) {
    this.sources = sources;
  }

  /** Gives the object's number. Objects that are given the same promise are instances of one primitive. */
  addObject(node: number, source: Promise<Primitive>, skin?: number): number {
    const primitive = this.#primitiveIndices.get(source) ?? this.primitives.push(source) - 1;
    this.#primitiveIndices.set(source, primitive);
    this.materialOfObject.push(0);
    return this.objects.push({ node, primitive, skin }) - 1;
  }

  /** Gives the number of a skin whose joints' matrices take vertices straight to the world. */
  addSkin(firstJoint: number, count: number): number {
    const joints = Array.from({ length: count }, (_, joint) => firstJoint + joint);
    const inverseBindMatrices = new Float32Array(16 * count).map((_, i) => Number((i % 16) % 5 === 0));
    return this.skins.push({ joints, inverseBindMatrices }) - 1;
  }

  setMaterial(object: number, material: number): void {
    this.hasNewObjectMaterials ||= this.materialOfObject[object] !== material;
    this.materialOfObject[object] = material;
  }
}
