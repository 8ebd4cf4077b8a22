import debugImagesShader from '../../../shaders/reconstruct/taa/debug-images.wgsl';
import diagnosticsOff from '../../../shaders/reconstruct/taa/diagnostics-off.wgsl';
import diagnosticsOn from '../../../shaders/reconstruct/taa/diagnostics-on.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import { linkShader, type Shader } from '../../gpu/shader.ts';

export type TemporalDebugImages = Readonly<Record<'history-weight' | 'rejection' | 'variance', GPUTexture>>;

/** Completes a shader that calls `reportDiagnostics`. With `debug` it needs a binding named `diagnostics`. */
export function withDiagnostics(shader: Shader, debug: boolean): Shader {
  return linkShader(shader.name, debug ? diagnosticsOn : diagnosticsOff, shader);
}

/** Turns what a temporal pass reports into images for display. */
export class DebugImages {
  readonly diagnostics: GPUTexture;
  readonly images: TemporalDebugImages;
  readonly #kernel: Kernel;

  static async create(context: StageContext, upscales: boolean): Promise<DebugImages> {
    const constants = { UPSCALES: upscales };
    return new DebugImages(context, await compileKernel(context.resources.device, debugImagesShader, { constants }));
  }

  private constructor({ resources, capacity }: StageContext, kernel: Kernel) {
    const image = (name: string): GPUTexture => resources.texture(`${name} debug image`, capacity, 'rgba16float');
    this.diagnostics = image('diagnostics');
    this.images = {
      'history-weight': image('history weight'),
      rejection: image('rejection'),
      variance: image('variance'),
    };
    this.#kernel = kernel;
  }

  /** `corrector` belongs to a later pass, if that is the one that corrects colours. */
  record(frame: Frame, corrector: DebugImages = this): void {
    const bindings = {
      ...this.images,
      historyWeight: this.images['history-weight'],
      frame: frame.uniform,
      diagnostics: this.diagnostics,
      correctionDiagnostics: corrector.diagnostics,
    };
    frame.recorder.dispatchPixels(this.#kernel, bindings, frame.size);
  }
}
