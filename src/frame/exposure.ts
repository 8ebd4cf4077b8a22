import meterFrame from '../../shaders/frame/meter-frame.wgsl';
import meterTiles from '../../shaders/frame/meter-tiles.wgsl';
import meteringShader from '../../shaders/frame/metering.wgsl';
import { compileKernels, type Kernel } from '../gpu/kernel.ts';
import { type Frame, type StageContext, tileCount } from './frame.ts';
import type { Slot } from './history.ts';
import type { Samples } from './images.ts';

type Kernels = Record<'meterTiles' | 'meterFrame', Kernel>;

/** Meters each frame's samples on the GPU. The filters always work at this exposure, whatever the display's is. */
export class AutoExposure {
  readonly #kernels: Kernels;
  readonly #tileSums: GPUBuffer;
  readonly #metering: Slot<GPUBuffer>;

  static async create(context: StageContext): Promise<AutoExposure> {
    return new AutoExposure(context, await compileKernels(context.resources.device, { meterTiles, meterFrame }));
  }

  private constructor({ resources, history, capacity }: StageContext, kernels: Kernels) {
    this.#kernels = kernels;
    this.#tileSums = resources.buffer('metering tiles', 8 * tileCount(capacity));
    this.#metering = history.slot(() => resources.buffer('metering', meteringShader.structs.Metering.size));
  }

  record(frame: Frame, samples: Samples): { metering: GPUBuffer; previousMetering: GPUBuffer } {
    const result = { metering: this.#metering.current, previousMetering: this.#metering.previous };
    const bindings = { ...samples, ...result, frame: frame.uniform, tileSums: this.#tileSums };
    frame.recorder.stage('exposure');
    frame.recorder.dispatchPixels(this.#kernels.meterTiles, bindings, frame.size);
    frame.recorder.dispatch(this.#kernels.meterFrame, bindings, 1);
    return result;
  }
}
