import { mat4 } from 'wgpu-matrix';
import placementShader from '../../../shaders/tracer/geometry/placement.wgsl';
import type { Resources } from '../../gpu/resources.ts';
import { writeStruct } from '../../gpu/struct.ts';
import { worldFromNode } from '../../scene/pose.ts';
import type { Pose, Scene } from '../../scene/scene.ts';
import type { DeformLayout } from './deformers.ts';
import { type MeshLayout, vertexStride } from './mesh-data.ts';

/** Where the parts of a scene lie in the buffers. */
export interface GeometryLayout {
  readonly scene: Scene;
  readonly meshes: MeshLayout;
  readonly deforms: DeformLayout;
}

// The flags of placement.wgsl.
const HAS_NORMALS = 4;
const HAS_TANGENTS = 8;
const IS_VISIBLE = 16;
const IS_MIRRORED = 32;
const IS_ALPHA_TESTED = 64;
const HAS_CULLED_BACK = 128;
const HAS_CULLED_FRONT = 256;
const DEFORMER_SHIFT = 9;

const { Placement } = placementShader.structs;
const WORDS = Placement.size / 4;
const [ROWS, MATERIAL, FLAGS] = ['rows', 'material', 'flags'].map((name) => Placement.members[name].offset / 4);
/** Changed records this near each other go up in one write. */
const LONGEST_GAP = 16;
const IDENTITY = mat4.identity();

/** A buffer of `Placement` records, and its copy on the CPU, against which a new pose is compared. */
export class Placements {
  readonly buffer: GPUBuffer;
  readonly #queue: GPUQueue;
  readonly #layout: GeometryLayout;
  readonly #words: Uint32Array<ArrayBuffer>;
  readonly #floats: Float32Array;
  readonly #jointMatrix = mat4.create();
  #pose: Pose;

  constructor(resources: Resources, layout: GeometryLayout, pose: Pose) {
    const { scene, meshes, deforms } = layout;
    this.buffer = resources.buffer('list of objects', Math.max(1, deforms.placementCount) * Placement.size);
    this.#queue = resources.device.queue;
    this.#layout = layout;
    this.#pose = pose;
    this.#words = new Uint32Array(deforms.placementCount * WORDS);
    this.#floats = new Float32Array(this.#words.buffer);
    const view = new DataView(this.#words.buffer);
    for (const [index, object] of scene.objects.entries()) {
      const { material } = object;
      const { firstTriangle, firstVertex } = meshes.ofObject[index];
      const primitive = scene.primitives[object.primitive];
      const flags =
        vertexStride(primitive) |
        (primitive.normals ? HAS_NORMALS : 0) |
        (primitive.normals && primitive.tangents ? HAS_TANGENTS : 0) |
        (scene.materials[material].alphaMode === 'opaque' ? 0 : IS_ALPHA_TESTED);
      writeStruct(view, index * Placement.size, Placement, { firstTriangle, firstVertex, material, flags });
    }
    for (const [index, { object }] of deforms.deformers.entries()) {
      this.#words[object * WORDS + FLAGS] |= (index + 1) << DEFORMER_SHIFT;
    }
    this.#write(pose);
    this.#queue.writeBuffer(this.buffer, 0, this.#words);
  }

  get pose(): Pose {
    return this.#pose;
  }

  /** Uploads the records that `pose` changes, and gives their numbers. */
  setPose(pose: Pose): number[] {
    if (pose === this.#pose) return [];
    this.#pose = pose;
    return this.#upload(this.#write(pose));
  }

  setMaterials(
    materialOfObject: readonly number[],
    isAlphaTested: readonly boolean[],
    hasCulledBack: readonly boolean[],
    hasCulledFront: readonly boolean[],
  ): void {
    const changed: number[] = [];
    for (const [object, material] of materialOfObject.entries()) {
      const flags =
        (isAlphaTested[object] ? IS_ALPHA_TESTED : 0) |
        (hasCulledBack[object] ? HAS_CULLED_BACK : 0) |
        (hasCulledFront[object] ? HAS_CULLED_FRONT : 0);
      const hasNewFlag = this.#setFlags(object, IS_ALPHA_TESTED | HAS_CULLED_BACK | HAS_CULLED_FRONT, flags);
      if (hasNewFlag || this.#words[object * WORDS + MATERIAL] !== material) changed.push(object);
      this.#words[object * WORDS + MATERIAL] = material;
    }
    this.#upload(changed);
  }

  #write(pose: Pose): number[] {
    const { scene, deforms } = this.#layout;
    const changed: number[] = [];
    for (const [skin, first] of deforms.firstJointOfSkin) {
      const { joints, inverseBindMatrices } = scene.skins[skin];
      for (const [joint, node] of joints.entries()) {
        const inverseBind = inverseBindMatrices.subarray(16 * joint, 16 * joint + 16);
        mat4.multiply(worldFromNode(pose, node), inverseBind, this.#jointMatrix);
        if (this.#setRows(first + joint, this.#jointMatrix, 0)) changed.push(first + joint);
      }
    }
    for (const [node, first] of deforms.firstWeightOfNode) {
      for (const [i, weight] of pose.morphWeights[node].entries()) {
        if (this.#setFloat((first + i) * WORDS + ROWS, weight)) changed.push(first + i);
      }
    }
    for (let index = 0; index < scene.objects.length; index++) {
      const { node, skin, primitive } = scene.objects[index];
      // Joints come after the objects, so none has the number 0. A skinned object is mirrored if its first joint is.
      const joint = skin !== undefined && scene.primitives[primitive].skinning && deforms.firstJointOfSkin.get(skin);
      const hasMoved = joint ? this.#setRows(index, IDENTITY, 0) : this.#setRows(index, pose.worldFromNode, 16 * node);
      const flags = (pose.visible[node] ? IS_VISIBLE : 0) | (this.#determinant(joint || index) < 0 ? IS_MIRRORED : 0);
      if (this.#setFlags(index, IS_VISIBLE | IS_MIRRORED, flags) || hasMoved) changed.push(index);
    }
    return changed;
  }

  #setRows(record: number, matrices: Float32Array, from: number): boolean {
    let hasChanged = false;
    for (let i = 0; i < 12; i++) {
      if (this.#setFloat(record * WORDS + ROWS + i, matrices[from + 4 * (i & 3) + (i >> 2)])) hasChanged = true;
    }
    return hasChanged;
  }

  #setFloat(at: number, value: number): boolean {
    const bits = this.#words[at];
    this.#floats[at] = value;
    return this.#words[at] !== bits;
  }

  #setFlags(record: number, mask: number, values: number): boolean {
    const flags = this.#words[record * WORDS + FLAGS];
    this.#words[record * WORDS + FLAGS] = (flags & ~mask) | values;
    return (flags & mask) !== values;
  }

  #determinant(record: number): number {
    const rows = this.#floats;
    const at = record * WORDS + ROWS;
    let sum = 0;
    for (let a = 0, b = 1, c = 2; a < 3; a++, b = c, c = a - 1) {
      sum += rows[at + a] * (rows[at + 4 + b] * rows[at + 8 + c] - rows[at + 4 + c] * rows[at + 8 + b]);
    }
    return sum;
  }

  #upload(records: number[]): number[] {
    records.sort((a, b) => a - b);
    for (let i = 0, first = 0; i < records.length; i++) {
      if (records[i + 1] - records[i] <= LONGEST_GAP) continue;
      const [start, end] = [records[first] * WORDS, (records[i] + 1) * WORDS];
      this.#queue.writeBuffer(this.buffer, 4 * start, this.#words, start, end - start);
      first = i + 1;
    }
    return records;
  }
}
