import hostMotionShader from '../../../shaders/reconstruct/host/host-motion.wgsl';
import { SteadylightError } from '../../error.ts';
import type { Frame, Offset, StageContext } from '../../frame/frame.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import { checkMatrix, type HostCamera, HostGeometry } from './host-geometry.ts';

export interface RasterGeometry {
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

export function checkHostCamera({ depth, camera }: RasterGeometry): void {
  if (depth?.format.startsWith('depth') && !camera) {
    const remedy = 'Pass camera: { clipFromView, viewFromWorld }, or linear view depth in r32float';
    throw new SteadylightError('bad-option', `camera is missing, and a ${depth.format} texture needs it. ${remedy}.`);
  }
  for (const name of camera ? (['clipFromView', 'viewFromWorld'] as const) : []) checkMatrix(name, camera);
}

/** Turns what a rasteriser has into the four-channel motion image. */
export class HostMotion {
  readonly #context: StageContext;
  readonly #kernel: Kernel;
  readonly #geometry: HostGeometry;
  readonly #uvFromMotion: Offset;
  /** Allocated on first use: a host that has the four channels never needs it. */
  #motion: GPUTexture | undefined;

  static async create(context: StageContext, uvFromMotion: Offset): Promise<HostMotion> {
    return new HostMotion(context, uvFromMotion, await compileKernel(context.resources.device, hostMotionShader));
  }

  private constructor(context: StageContext, uvFromMotion: Offset, kernel: Kernel) {
    this.#context = context;
    this.#kernel = kernel;
    this.#geometry = new HostGeometry(context);
    this.#uvFromMotion = uvFromMotion;
  }

  record(frame: Frame, { motion, depth, camera }: RasterGeometry): GPUTexture {
    const depthKind = camera ? 'buffer' : 'view';
    const bindings = this.#geometry.bind(frame, { motion, depth, camera, depthKind, uvFromMotion: this.#uvFromMotion });
    if (!depth) return motion;
    this.#motion ??= this.#context.resources.texture('motion', this.#context.capacity, 'rgba32float');
    frame.recorder.dispatchPixels(this.#kernel, { ...bindings, motion: this.#motion }, frame.size);
    return this.#motion;
  }
}
