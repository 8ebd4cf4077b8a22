import { SteadylightError } from '../error.ts';
import { requestDevice } from '../gpu/device.ts';
import { TextureUsage } from '../gpu/flags.ts';
import type { Size } from '../image/image.ts';

/** A device and the canvas that it draws to. */
export interface CanvasDevice {
  readonly device: GPUDevice;
  readonly hasTimer: boolean;
  /** The texture for this frame. The canvas is resized here, as that clears it and a frame follows at once. */
  nextTarget(size: Size): GPUTexture;
}

export async function connectCanvas(canvas: HTMLCanvasElement, onError: (error: Error) => void): Promise<CanvasDevice> {
  const device = await requestDevice();
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  device.onuncapturederror = ({ error }): void => {
    const remedy = 'Reload with a smaller image, model or scene, or update the browser and graphics driver.';
    onError(new SteadylightError('gpu', `The GPU reported an error: ${error.message.split('\n')[0]} ${remedy}`));
  };
  context.configure({ device, format: 'rgba8unorm', usage: TextureUsage.STORAGE_BINDING, alphaMode: 'premultiplied' });
  return {
    device,
    hasTimer: device.features.has('timestamp-query'),
    nextTarget({ width, height }) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      return context.getCurrentTexture();
    },
  };
}
