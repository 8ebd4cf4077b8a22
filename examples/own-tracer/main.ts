import { Denoiser, requestDevice } from 'steadylight';
import { Tracer } from './tracer.ts';

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const caption = document.querySelector('p') as HTMLElement;

async function start(): Promise<void> {
  const device = await requestDevice();
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  context.configure({ device, format: 'rgba8unorm', usage: GPUTextureUsage.STORAGE_BINDING });
  const tracer = new Tracer(device, canvas);
  const validate = new URLSearchParams(location.search).has('validate');
  const denoiser = await Denoiser.create({ device, size: canvas, spp: 4, depthKind: 'distance', validate });

  for (let previousSeconds = 0; ;) {
    const seconds = (await new Promise(requestAnimationFrame)) / 1000;
    const encoder = device.createCommandEncoder();
    const { counts } = denoiser.begin(encoder, tracer.renderGuides(encoder, seconds, previousSeconds));
    const image = denoiser.denoise(encoder, { radiance: tracer.trace(encoder, counts), counts });
    tracer.show(encoder, image, context.getCurrentTexture());
    device.queue.submit([encoder.finish()]);
    denoiser.commit();
    previousSeconds = seconds;
    // A slow GPU must not be handed frames faster than it draws them.
    await device.queue.onSubmittedWorkDone();
    caption.textContent = 'Left: 4 samples a pixel. Right: the same samples, denoised.';
  }
}

start().catch((error: Error) => {
  caption.textContent = error.message;
});
