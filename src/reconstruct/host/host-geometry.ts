import { mat4d } from 'wgpu-matrix';
import geometryShader from '../../../shaders/reconstruct/host/geometry.wgsl';
import { SteadylightError } from '../../error.ts';
import type { Frame, Offset, StageContext } from '../../frame/frame.ts';
import type { ValueSlot } from '../../frame/history.ts';
import type { Bindings } from '../../gpu/kernel.ts';
import type { Uniform } from '../../gpu/resources.ts';

/** Linear view depth; distance along the ray; a depth buffer; or z and w of the motion image, as in `Guides`. */
export const DEPTH_KINDS = ['view', 'distance', 'buffer', 'in-motion'] as const;
export type DepthKind = (typeof DEPTH_KINDS)[number];

/** Column-major 4x4 matrices, without jitter. */
export interface HostCamera {
  /** To WebGPU's clip space. Reversed depth and a far plane at infinity are fine. */
  readonly clipFromView: ArrayLike<number>;
  readonly viewFromWorld: ArrayLike<number>;
}

export interface GeometryInput {
  readonly depth?: GPUTexture;
  readonly depthKind: DepthKind;
  /** Without it, motion is that of a still scene under the camera's movement. */
  readonly motion?: GPUTexture;
  readonly uvFromMotion: Offset;
  readonly camera?: Partial<HostCamera>;
}

export function checkMatrix(name: keyof HostCamera, camera: Partial<HostCamera> | undefined): void {
  const matrix = Array.from(camera?.[name] ?? []);
  if (matrix.length === 16 && mat4d.inverse(matrix).every(Number.isFinite)) return;
  throw new SteadylightError('bad-option', `camera.${name} is [${matrix}]. Give an invertible 4x4 matrix.`);
}

/** Remembers a host's camera, and binds its depth and motion for shaders/reconstruct/host/geometry.wgsl. */
export class HostGeometry {
  readonly #uniform: Uniform;
  readonly #cameras: ValueSlot<Record<keyof HostCamera, number[]>>;
  readonly #absent: GPUTexture;
  readonly #depthViews = new WeakMap<GPUTexture, GPUTextureView>();

  constructor({ resources, history }: StageContext) {
    this.#uniform = resources.uniform('host geometry', geometryShader.structs.HostGeometry);
    this.#cameras = history.value();
    this.#absent = resources.texture('absent guide', { width: 1, height: 1 }, 'r32float');
  }

  /** Call it once in every frame. */
  bind(frame: Frame, { depth, depthKind, motion, uvFromMotion, camera }: GeometryInput): Bindings {
    // Without a projection nothing is known of where a pixel looks, and surfaces are taken to keep their depth.
    const current = camera?.clipFromView && {
      clipFromView: Array.from(camera.clipFromView),
      viewFromWorld: Array.from(camera.viewFromWorld ?? mat4d.identity()),
    };
    this.#cameras.current = current;
    const previous = current && frame.hasHistory ? (this.#cameras.previous ?? current) : current;
    const clipFromView = current?.clipFromView ?? mat4d.identity();
    const previousViewFromView =
      current && previous
        ? mat4d.multiply(previous.viewFromWorld, mat4d.inverse(current.viewFromWorld))
        : mat4d.identity();
    this.#uniform.write({
      viewFromClip: mat4d.inverse(clipFromView),
      previousViewFromView,
      previousClipFromView: mat4d.multiply(previous?.clipFromView ?? clipFromView, previousViewFromView),
      uvFromMotion,
      depthKind: depth || depthKind === 'in-motion' ? DEPTH_KINDS.indexOf(depthKind) : DEPTH_KINDS.length,
      hasMotion: motion !== undefined,
      isPerspective: clipFromView[11] !== 0,
    });
    return {
      frame: frame.uniform,
      geometry: this.#uniform,
      hostDepth: depth ? this.#viewOf(depth) : this.#absent,
      hostMotion: motion ?? this.#absent,
    };
  }

  /** A shader cannot bind depth and stencil together. */
  #viewOf(depth: GPUTexture): GPUTextureView {
    const aspect = depth.format.includes('stencil') ? 'depth-only' : 'all';
    const view = this.#depthViews.get(depth) ?? depth.createView({ aspect });
    this.#depthViews.set(depth, view);
    return view;
  }
}
