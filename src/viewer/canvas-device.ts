import { isOutOfMemory } from '../error.ts';
import { requestDevice } from '../gpu/device.ts';
import type { Size } from '../image/image.ts';
import { targetTexture } from '../pipeline/render-request.ts';
import type { Fault } from './recovery.ts';

/** The main canvas, and the one that a comparison lays over its left part. */
export type Canvases = Readonly<Record<'main' | 'left', HTMLCanvasElement>>;

/** A device and the canvases that it draws to. */
export interface CanvasDevice {
  readonly device: GPUDevice;
  readonly hasTimer: boolean;
  /** The texture for this frame. The canvas is resized here, as that clears it and a frame follows at once. */
  nextTarget(side: keyof Canvases, size: Size): GPUTexture;
  /** Waits for a renderer to be created or configured. If its memory does not fit, that is the device's fault. */
  settingUp<T>(work: () => Promise<T>): Promise<T>;
  /** Gives the device up, as it does by itself when it is lost or reports an error. */
  abandon(fault: Fault): void;
}

/** `onFault` hears only a device's first fault, as the later ones follow from it. The device is then destroyed. */
export async function connectCanvases(canvases: Canvases, onFault: (fault: Fault) => void): Promise<CanvasDevice> {
  const device = await requestDevice();
  let isAbandoned = false;
  const abandon = (fault: Fault): void => {
    if (isAbandoned) return;
    isAbandoned = true;
    device.destroy();
    onFault(fault);
  };
  device.onuncapturederror = ({ error }): void =>
    abandon({ kind: error instanceof GPUOutOfMemoryError ? 'memory' : 'error', cause: error.message });
  void device.lost.then(({ message }) => abandon({ kind: 'lost', cause: message }));
  return {
    device,
    hasTimer: device.features.has('timestamp-query'),
    nextTarget(side, { width, height }) {
      const canvas = canvases[side];
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      return targetTexture(device, canvas);
    },
    async settingUp(work) {
      // Whatever uses an object that did not fit is invalid too, and would be heard of first.
      device.pushErrorScope('validation');
      try {
        return await work();
      } catch (error) {
        if (isOutOfMemory(error)) abandon({ kind: 'memory', cause: (error.cause as GPUError).message });
        throw error;
      } finally {
        void device.popErrorScope().then((error) => error && abandon({ kind: 'error', cause: error.message }));
      }
    },
    abandon,
  };
}
