import type { ByteImage, FloatImage } from '../image/image.ts';
import type { Material, Rgb } from './material.ts';

export type Vector3 = readonly [x: number, y: number, z: number];
export type Quaternion = readonly [x: number, y: number, z: number, w: number];

export interface SceneNode {
  readonly name: string;
  /** -1 for a root. Parents come before their children. */
  readonly parent: number;
  readonly translation: Vector3;
  readonly rotation: Quaternion;
  readonly scale: Vector3;
  /** One for each morph target of the primitives that it draws. */
  readonly morphWeights: readonly number[];
  /** Says that a host will move it, so that it gets a subtree of its own, as an animated node does. */
  readonly moves?: boolean;
}

/** Offsets from the primitive's own attributes, three floats a vertex. */
export interface MorphTarget {
  readonly positions?: Float32Array;
  readonly normals?: Float32Array;
  readonly tangents?: Float32Array;
}

/** Indexed triangles in their own space. Indices are in range and positions are finite; triangles may be degenerate. */
export interface Primitive {
  readonly indices: Uint32Array;
  readonly positions: Float32Array;
  /** Without them, faces are flat. */
  readonly normals?: Float32Array;
  /** xyz and the bitangent's sign. Present wherever there are normals and a material needs them. */
  readonly tangents?: Float32Array;
  readonly uvSets: readonly Float32Array[];
  /** Linear RGBA. */
  readonly colors?: Float32Array;
  /** `influences` (a multiple of four) joints and weights a vertex; the weights sum to 1. */
  readonly skinning?: { readonly influences: number; readonly joints: Uint16Array; readonly weights: Float32Array };
  readonly morphTargets: readonly MorphTarget[];
}

/** One primitive drawn at one node. Objects that share a primitive are instances of it. */
export interface SceneObject {
  readonly node: number;
  readonly primitive: number;
  readonly material: number;
  /** A skinned object follows its joints alone, not its node's transform. */
  readonly skin?: number;
}

export interface Skin {
  /** Node indices. */
  readonly joints: readonly number[];
  readonly inverseBindMatrices: Float32Array;
}

/** Shines along its node's -z axis. */
export interface Light {
  readonly name: string;
  readonly node: number;
  readonly type: 'directional' | 'point' | 'spot';
  readonly color: Rgb;
  /** Irradiance for a directional light, else radiant intensity, in the units of emission. */
  readonly intensity: number;
  readonly range: number;
  readonly innerConeAngle: number;
  readonly outerConeAngle: number;
}

/** The horizontal extent follows from the image's shape. */
export type Projection =
  | { readonly type: 'perspective'; readonly yFovRadians: number }
  | { readonly type: 'orthographic'; readonly halfHeight: number };

export interface SceneCamera {
  readonly name: string;
  readonly node: number;
  readonly projection: Projection;
  readonly near: number;
}

/** A viewpoint. It looks along its -z axis, with y up. */
export interface Camera {
  /** Column-major and rigid. */
  readonly worldFromView: Float32Array;
  readonly projection: Projection;
  /** Nothing nearer than this view depth is seen. 0 by default. */
  readonly near?: number;
  /** A thin lens, in scene units. Without one, all is in focus. */
  readonly lens?: { readonly apertureRadius: number; readonly focusDistance: number };
}

export interface AnimationChannel {
  readonly node: number;
  readonly path: 'translation' | 'rotation' | 'scale' | 'weights' | 'visible';
  readonly interpolation: 'step' | 'linear' | 'cubic';
  readonly times: Float32Array;
  readonly values: Float32Array;
}

export interface Animation {
  readonly name: string;
  readonly duration: number;
  readonly channels: readonly AnimationChannel[];
  /** Times at which the shot changes, so that history is dropped. */
  readonly cuts?: readonly number[];
}

/** Another choice of materials. */
export interface Variant {
  readonly name: string;
  /** The material of every object. */
  readonly materials: readonly number[];
}

/** A scene as plain arrays, which can be sent to a worker. All indices refer to these lists. */
export interface Scene {
  readonly name: string;
  readonly nodes: readonly SceneNode[];
  readonly primitives: readonly Primitive[];
  readonly objects: readonly SceneObject[];
  readonly materials: readonly Material[];
  readonly images: readonly ByteImage[];
  readonly skins: readonly Skin[];
  readonly lights: readonly Light[];
  readonly cameras: readonly SceneCamera[];
  readonly animations: readonly Animation[];
  readonly variants: readonly Variant[];
  /** The light that the scene was made for. glTF files have none. */
  readonly environment?: Environment;
  /** What was left out of the file, for the user. */
  readonly warnings: readonly string[];
}

/** Where everything is at one moment. A pose is never changed once made, so history can keep it without a copy. */
export interface Pose {
  /** A column-major 4x4 matrix for each node. */
  readonly worldFromNode: Float32Array;
  /** 1 or 0 for each node, with its ancestors' visibility applied. */
  readonly visible: Uint8Array;
  readonly morphWeights: readonly (readonly number[])[];
}

/** The light from infinitely far away. */
export interface Environment {
  /** An equirectangular panorama whose centre is -z and whose top is +y, or a uniform radiance. */
  readonly radiance: FloatImage | Rgb;
  /** Radians about +y. 0 by default. */
  readonly rotation?: number;
  /** 1 by default. */
  readonly intensity?: number;
}

/** Options of anything that takes a while. */
export interface TaskOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { readonly step: string; readonly fraction: number }) => void;
}
