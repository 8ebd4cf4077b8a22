import type { Renderer } from '../../pipeline/renderer.ts';

/** A scene on the GPU. References and rows are views of `renderer`, which itself renders nothing. */
export interface Stage {
  readonly device: GPUDevice;
  readonly renderer: Renderer;
}
