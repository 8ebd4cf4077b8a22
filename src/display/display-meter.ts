import chooseExposure from '../../shaders/display/choose-exposure.wgsl';
import meterSurfaces from '../../shaders/display/meter-surfaces.wgsl';
import surfaceTileShader from '../../shaders/display/surface-tile.wgsl';
import meteringShader from '../../shaders/frame/metering.wgsl';
import { type Frame, type StageContext, tileCount } from '../frame/frame.ts';
import type { Slot } from '../frame/history.ts';
import type { Guides, Samples } from '../frame/images.ts';
import { compileKernels, type Kernel } from '../gpu/kernel.ts';

type Kernels = Record<'meterSurfaces' | 'chooseExposure', Kernel>;

/**
 * The display's automatic exposure. It measures the light that falls on surfaces, not the light that they return, so
 * white stays white and black stays black. A picture that this leaves dim as a whole is then lifted.
 */
export class DisplayMeter {
  readonly #kernels: Kernels;
  readonly #surfaceTiles: GPUBuffer;
  readonly #metering: Slot<GPUBuffer>;

  static async create(context: StageContext): Promise<DisplayMeter> {
    return new DisplayMeter(context, await compileKernels(context.resources.device, { meterSurfaces, chooseExposure }));
  }

  private constructor({ resources, history, capacity }: StageContext, kernels: Kernels) {
    const tileBytes = surfaceTileShader.structs.SurfaceTile.size;
    this.#kernels = kernels;
    this.#surfaceTiles = resources.buffer('display metering tiles', tileBytes * tileCount(capacity));
    this.#metering = history.slot(() => resources.buffer('display metering', meteringShader.structs.Metering.size));
  }

  /** Gives this frame's `Metering`. */
  record(frame: Frame, samples: Samples, guides: Required<Guides>): GPUBuffer {
    const { current: metering, previous: previousMetering } = this.#metering;
    const bindings = {
      ...samples,
      ...guides,
      metering,
      previousMetering,
      frame: frame.uniform,
      surfaceTiles: this.#surfaceTiles,
    };
    frame.recorder.dispatchPixels(this.#kernels.meterSurfaces, bindings, frame.size);
    frame.recorder.dispatch(this.#kernels.chooseExposure, bindings, 1);
    return metering;
  }
}
