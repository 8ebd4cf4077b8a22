import { readImage } from '../../gpu/readback.ts';
import type { Pane } from '../pane.ts';
import type { Session } from '../session.ts';

/** The image as it is shown, with both sides of a comparison. */
export async function pngOf({ main, left, wishes: { options } }: Session): Promise<Blob> {
  const pixelsOf = async (pane: Pane): Promise<ImageData> => {
    const display = { ...pane.displayFor(options), meteredBy: main.renderer.frame };
    const { width, height, data } = await pane.renderer.readDisplayImage(display);
    return new ImageData(Uint8ClampedArray.from(data), width, height);
  };
  const { width, height } = main.renderer.settings.size;
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.putImageData(await pixelsOf(main), 0, 0);
  if (left) context.putImageData(await pixelsOf(left), 0, 0, 0, 0, Math.round(options.split * width), height);
  return canvas.convertToBlob({ type: 'image/png' });
}

/** The main side's linear radiance, with no exposure applied. */
export async function exrOf({ main: { renderer }, gpu, wishes }: Session): Promise<Blob> {
  const { encodeExr } = await import('../../image/exr-writer.ts');
  const { samples, renderSize } = renderer.frame;
  const isRaw = wishes.options.method === 'raw';
  const image = await (isRaw ? readImage(gpu.device, samples.radiance, renderSize) : renderer.readImage());
  return new Blob([encodeExr(image) as Uint8Array<ArrayBuffer>], { type: 'image/x-exr' });
}
