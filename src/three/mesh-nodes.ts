import type { InstancedMesh, Matrix4, Mesh, SkinnedMesh } from 'three';
import { watchAttribute } from './attributes.ts';
import type { Stage } from './stage.ts';
import { Watch } from './watch.ts';

export type AnyMesh = Mesh &
  Partial<Pick<InstancedMesh, 'isInstancedMesh' | 'instanceMatrix' | 'instanceColor' | 'morphTexture'>> &
  Partial<Pick<SkinnedMesh, 'skeleton' | 'bindMode' | 'bindMatrix' | 'bindMatrixInverse'>>;

/** Fewer instances than this are quick to search in any tree. */
const FEWEST_SCATTERED = 16;
/** Instances that have spread out by this factor no longer suit the tree that was built for them. */
const MOST_SPREADING = 3;

export function instanceCount(mesh: AnyMesh): number {
  return mesh.isInstancedMesh ? Math.min(mesh.count, mesh.instanceMatrix?.count ?? 0) : 1;
}

function boneCount({ skeleton, geometry }: AnyMesh): number {
  return skeleton && geometry.attributes.skinIndex && geometry.attributes.skinWeight ? skeleton.bones.length : 0;
}

/** Where a mesh is: a node for each instance of each of its parts, which can be hidden apart, and one for each bone. */
export class MeshNodes {
  readonly instances: number;
  readonly skin: number | undefined;
  readonly #stage: Stage;
  readonly #mesh: AnyMesh;
  readonly #parts: number;
  readonly #first: number;
  readonly #morphTargets: number;
  readonly #bones: number;
  readonly #firstJoint: number;
  /** For instances. A plain mesh is compared with the pose itself. */
  readonly #watch: Watch | undefined;
  readonly #isBroken: boolean[] = [];
  readonly #builtSpread: number;
  #hasScattered = false;
  #placings = 0;

  constructor(stage: Stage, mesh: AnyMesh, parts: number) {
    const { position = [], normal = [] } = mesh.geometry.morphAttributes;
    this.#stage = stage;
    this.#mesh = mesh;
    this.#parts = parts;
    this.#watch = mesh.isInstancedMesh && new Watch();
    this.instances = instanceCount(mesh);
    this.#morphTargets = Math.max(position.length, normal.length);
    this.#first = stage.poses.addNodes(parts * this.instances, this.#morphTargets);
    this.#bones = boneCount(mesh);
    this.#firstJoint = stage.poses.addNodes(this.#bones);
    this.#builtSpread = this.#spread();
    this.skin = this.#bones > 0 ? stage.addSkin(this.#firstJoint, this.#bones) : undefined;
    if (!stage.sources.moved.has(mesh)) return;
    for (let i = 0; i < parts * this.instances; i++) stage.movingNodes.add(this.#first + i);
  }

  node(part: number, instance: number): number {
    return this.#first + part * this.instances + instance;
  }

  /** Gives false if the mesh has outgrown its nodes. */
  update(): boolean {
    const mesh = this.#mesh;
    if (this.#hasMoved()) this.#place();
    if (this.#morphTargets > 0) this.#morph();
    const hasSameBones = boneCount(mesh) === this.#bones;
    if (hasSameBones && this.#bones > 0) this.#placeJoints(mesh as SkinnedMesh);
    return hasSameBones && instanceCount(mesh) <= this.instances && !this.#hasScattered;
  }

  /** Shows the part's first `count` instances, and hides the others. */
  show(part: number, count: number): void {
    for (let instance = 0; instance < this.instances; instance++) {
      this.#stage.poses.show(this.node(part, instance), instance < count && !this.#isBroken[instance]);
    }
  }

  #hasMoved(): boolean {
    const { matrixWorld, instanceMatrix } = this.#mesh;
    if (!this.#watch) {
      return (
        this.#parts > 0 && (this.#isBroken[0] !== false || !this.#stage.poses.isAt(this.#first, matrixWorld.elements))
      );
    }
    this.#watch.numbers(matrixWorld.elements);
    watchAttribute(this.#watch, instanceMatrix ?? null);
    return this.#watch.hasChanged();
  }

  #place(): void {
    const { poses, sources } = this.#stage;
    const { matrixWorld, instanceMatrix } = this.#mesh;
    const world = instanceMatrix ? matrixWorld.clone() : matrixWorld;
    for (let instance = 0; instance < this.instances; instance++) {
      if (instanceMatrix) world.fromArray(instanceMatrix.array, 16 * instance).premultiply(matrixWorld);
      let isPlaced = true;
      for (let part = 0; part < this.#parts; part++) isPlaced = poses.place(this.node(part, instance), world.elements);
      this.#isBroken[instance] = !isPlaced;
      if (!isPlaced) sources.warn(this.#mesh, 'what has a NaN or infinite transform is left out.');
    }
    if (++this.#placings === 2) sources.moved.add(this.#mesh);
    this.#hasScattered = this.#spread() > MOST_SPREADING * this.#builtSpread;
  }

  /** The instances' distance from their centre. They are often made in a heap, and placed in the first frame. */
  #spread(): number {
    const matrices = this.#mesh.instanceMatrix?.array;
    if (!matrices || this.instances < FEWEST_SCATTERED) return 0;
    let variance = 0;
    for (let axis = 12; axis < 15; axis++) {
      let [sum, squares] = [0, 0];
      for (let at = axis; at < 16 * this.instances; at += 16) {
        const offset = matrices[at] - matrices[axis];
        sum += offset;
        squares += offset * offset;
      }
      variance += squares / this.instances - (sum / this.instances) ** 2;
    }
    return Math.sqrt(variance);
  }

  #morph(): void {
    const { morphTexture, morphTargetInfluences = [] } = this.#mesh;
    const byInstance = morphTexture?.image.data;
    for (let instance = 0; instance < this.instances; instance++) {
      // Each row of the texture starts with the weight of the base shape.
      const first = byInstance ? instance * (this.#morphTargets + 1) + 1 : 0;
      for (let part = 0; part < this.#parts; part++) {
        this.#stage.poses.morph(this.node(part, instance), byInstance ?? morphTargetInfluences, first);
      }
    }
  }

  /** Each joint takes all of three's chain of matrices, so that any way of binding comes out right. */
  #placeJoints({ skeleton, matrixWorld, bindMode, bindMatrix, bindMatrixInverse }: SkinnedMesh): void {
    const joint: Matrix4 = matrixWorld.clone();
    for (let bone = 0; bone < this.#bones; bone++) {
      const worldFromBone = skeleton.bones[bone]?.matrixWorld;
      joint.copy(skeleton.boneInverses[bone]).multiply(bindMatrix);
      if (worldFromBone) joint.premultiply(worldFromBone);
      // For an attached mesh these two cancel.
      if (bindMode === 'detached') joint.premultiply(bindMatrixInverse).premultiply(matrixWorld);
      this.#stage.poses.place(this.#firstJoint + bone, joint.elements);
    }
  }
}
