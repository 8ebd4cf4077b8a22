import debugImagesShader from '../../../shaders/reconstruct/taa/debug-images.wgsl';
import diagnosticsOff from '../../../shaders/reconstruct/taa/diagnostics-off.wgsl';
import diagnosticsOn from '../../../shaders/reconstruct/taa/diagnostics-on.wgsl';
import type { Frame, StageContext } from '../../frame/frame.ts';
import { type Bindings, compileKernel, type Kernel } from '../../gpu/kernel.ts';
import { linkShader, type Shader } from '../../gpu/shader.ts';

export type TemporalDebugImages = Readonly<Record<'history-weight' | 'rejection' | 'variance', GPUTexture>>;

export function createDebugImages({ resources, capacity }: StageContext): TemporalDebugImages {
  const image = (name: string): GPUTexture => resources.texture(`${name} debug image`, capacity, 'rgba16float');
  return { 'history-weight': image('history weight'), rejection: image('rejection'), variance: image('variance') };
}

/** The images by their WGSL names. */
export function debugBindings({ rejection, variance, 'history-weight': historyWeight }: TemporalDebugImages): Bindings {
  return { historyWeight, rejection, variance };
}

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

  private constructor(context: StageContext, kernel: Kernel) {
    this.diagnostics = context.resources.texture('diagnostics', context.capacity, 'rgba16float');
    this.images = createDebugImages(context);
    this.#kernel = kernel;
  }

  /** `corrector` belongs to a later pass, if that is the one that corrects colours. */
  record(frame: Frame, corrector: DebugImages = this): void {
    const bindings = {
      ...debugBindings(this.images),
      frame: frame.uniform,
      diagnostics: this.diagnostics,
      correctionDiagnostics: corrector.diagnostics,
    };
    frame.recorder.dispatchPixels(this.#kernel, bindings, frame.size);
  }
}
