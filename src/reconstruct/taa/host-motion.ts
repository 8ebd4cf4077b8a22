import { mat4d } from 'wgpu-matrix';
import hostMotionShader from '../../../shaders/reconstruct/taa/host-motion.wgsl';
import { SteadylightError } from '../../error.ts';
import type { Frame, Offset, StageContext } from '../../frame/frame.ts';
import type { ValueSlot } from '../../frame/history.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import type { Size } from '../../image/image.ts';

/** Column-major 4x4 matrices, without jitter. */
export interface HostCamera {
  /** To WebGPU's clip space. Reversed depth and a far plane at infinity are fine. */
  readonly clipFromView: ArrayLike<number>;
  readonly viewFromWorld: ArrayLike<number>;
}

export interface HostGeometry {
  /**
   * Current minus previous position, without jitter. With `depth`, only x and y are read. Without, it is the
   * four-channel image that `Guides.motion` describes.
   */
  readonly motion: GPUTexture;
  /** With `camera`, the depth buffer. Without, linear view depth in r32float. */
  readonly depth?: GPUTexture;
  /** Also tells how the camera's movement changed each surface's depth. */
  readonly camera?: HostCamera;
}

export function checkHostCamera({ depth, camera }: HostGeometry): void {
  if (depth?.format.startsWith('depth') && !camera) {
    const remedy = 'Pass camera: { clipFromView, viewFromWorld }, or linear view depth in r32float';
    throw new SteadylightError('bad-option', `camera is missing, and a ${depth.format} texture needs it. ${remedy}.`);
  }
  for (const name of camera ? (['clipFromView', 'viewFromWorld'] as const) : []) {
    const matrix = Array.from(camera?.[name] ?? []);
    if (matrix.length === 16 && mat4d.inverse(matrix).every(Number.isFinite)) continue;
    throw new SteadylightError('bad-option', `camera.${name} is [${matrix}]. Give an invertible 4x4 matrix.`);
  }
}

/** Turns what a rasteriser has into the four-channel motion image. */
export class HostMotion {
  readonly #kernel: Kernel;
  readonly #resources: Resources;
  readonly #capacity: Size;
  readonly #uvFromMotion: Offset;
  readonly #camera: Uniform;
  readonly #viewFromWorld: ValueSlot<number[]>;
  readonly #depthViews = new WeakMap<GPUTexture, GPUTextureView>();
  /** Allocated on first use: a host that has the four channels never needs it. */
  #motion: GPUTexture | undefined;

  static async create(context: StageContext, uvFromMotion: Offset): Promise<HostMotion> {
    return new HostMotion(context, uvFromMotion, await compileKernel(context.resources.device, hostMotionShader));
  }

  private constructor({ resources, history, capacity }: StageContext, uvFromMotion: Offset, kernel: Kernel) {
    this.#kernel = kernel;
    this.#resources = resources;
    this.#capacity = capacity;
    this.#uvFromMotion = uvFromMotion;
    this.#camera = resources.uniform('host camera', hostMotionShader.structs.HostCamera);
    this.#viewFromWorld = history.value();
  }

  record(frame: Frame, { motion: hostMotion, depth, camera }: HostGeometry): GPUTexture {
    const viewFromWorld = camera && Array.from(camera.viewFromWorld);
    this.#viewFromWorld.current = viewFromWorld;
    if (!depth) return hostMotion;
    const previous = frame.hasHistory ? this.#viewFromWorld.previous : undefined;
    this.#camera.write({
      viewFromClip: camera ? mat4d.inverse(Array.from(camera.clipFromView)) : [],
      previousViewFromView:
        previous && viewFromWorld ? mat4d.multiply(previous, mat4d.inverse(viewFromWorld)) : mat4d.identity(),
      uvFromMotion: this.#uvFromMotion,
      isProjected: camera !== undefined,
    });
    this.#motion ??= this.#resources.texture('motion', this.#capacity, 'rgba32float');
    const bindings = { frame: frame.uniform, camera: this.#camera, hostMotion, motion: this.#motion };
    frame.recorder.dispatchPixels(this.#kernel, { ...bindings, depth: this.#viewOf(depth) }, frame.size);
    return this.#motion;
  }

  /** A shader cannot bind depth and stencil together. */
  #viewOf(depth: GPUTexture): GPUTextureView {
    const aspect = depth.format.includes('stencil') ? 'depth-only' : 'all';
    const view = this.#depthViews.get(depth) ?? depth.createView({ aspect });
    this.#depthViews.set(depth, view);
    return view;
  }
}
