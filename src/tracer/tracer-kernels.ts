import renderGuides from '../../shaders/tracer/guides/render-guides.wgsl';
import probeLights from '../../shaders/tracer/lights/probe-lights.wgsl';
import refitLights from '../../shaders/tracer/lights/refit-clusters.wgsl';
import shade from '../../shaders/tracer/paths/shade.wgsl';
import traceCamera from '../../shaders/tracer/paths/trace-camera.wgsl';
import tracePaths from '../../shaders/tracer/paths/trace-paths.wgsl';
import traceRays from '../../shaders/tracer/paths/trace-rays.wgsl';
import { SteadylightError } from '../error.ts';
import { compileKernels, type Kernel } from '../gpu/kernel.ts';
import { TUNING } from './tuning.ts';

/** The values of the geometry's and the materials' overrides: what a kernel can draw. */
export type Features = Readonly<Record<string, boolean>>;

export type KernelSet = Readonly<
  Record<'guides' | 'traceCamera' | 'traceRays' | 'shade' | 'probeLights' | 'refitLights', Kernel>
>;

/** Kernels for some features alone, and perhaps spare ones for all. */
export class TracerKernels {
  readonly #features: Features;
  readonly #specialised: KernelSet;
  readonly #general: KernelSet | undefined;

  static async compile(
    device: GPUDevice,
    features: { readonly present: Features; readonly all: Features },
    options: { readonly filtered: readonly string[]; readonly editable: boolean },
  ): Promise<TracerKernels> {
    const { filtered, editable } = options;
    const whole = TUNING.pool ?? tracePaths;
    const hot = {
      guides: renderGuides,
      ...(TUNING.wavefront
        ? { traceCamera, traceRays, shade }
        : { traceCamera: whole, traceRays: whole, shade: whole }),
    };
    const [specialised, general, small] = await Promise.all([
      compileKernels(device, hot, { constants: features.present, filtered }),
      editable ? compileKernels(device, hot, { constants: features.all, filtered }) : undefined,
      // These take too little of a frame to be worth a compile for each scene. By default, every feature is on.
      compileKernels(device, { probeLights, refitLights }, { filtered }),
    ]);
    return new TracerKernels(features.present, { ...specialised, ...small }, general && { ...general, ...small });
  }

  private constructor(features: Features, specialised: KernelSet, general: KernelSet | undefined) {
    this.#features = features;
    this.#specialised = specialised;
    this.#general = general;
  }

  /** The fastest kernels that have these features. */
  choose(needed: Features): KernelSet {
    const missing = Object.keys(needed).filter((name) => needed[name] && !this.#features[name]);
    if (missing.length === 0) return this.#specialised;
    if (this.#general) return this.#general;
    const cause = `This edit needs shader features that the scene was loaded without (${missing.join(', ')})`;
    throw new SteadylightError('unsupported', `${cause}. Load it with the option editable: true.`);
  }
}
