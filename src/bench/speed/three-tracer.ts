import { setTimeout as sleep } from 'node:timers/promises';
import { type Texture, WebGPURenderer } from 'three/webgpu';
import { RANDOM_PCG, RANDOM_SOBOL, WebGPUPathTracer } from 'three-gpu-pathtracer/webgpu';
import { readImage } from '../../gpu/readback.ts';
import type { Size } from '../../image/image.ts';
import { installWebGpuGlobals } from '../../node/webgpu-globals.ts';
import type { Camera } from '../../scene/scene.ts';
import type { LitScene } from './lit-scene.ts';
import { threeCamera, threeScene } from './three-scene.ts';
import type { Contender } from './tracer-trials.ts';

/** The package's types leave this method out. */
type PathTracer = WebGPUPathTracer & { useMegakernel(value: boolean): void };

/** The first is its default. PCG is its cheapest random numbers, at the price of more noise. */
const VARIANTS = {
  'wavefront, Sobol': { isMegakernel: false, random: RANDOM_SOBOL },
  'wavefront, PCG': { isMegakernel: false, random: RANDOM_PCG },
  'megakernel, PCG': { isMegakernel: true, random: RANDOM_PCG },
};

/** The wavefront advances this many path segments a pixel in a step, which is about one sample. */
const SEGMENTS_PER_PIXEL = 4;
const COMPILE_POLL_MS = 20;

/** three-gpu-pathtracer's WebGPU tracer on our device, by variant. All of them compile side by side. */
export async function threeTracers(
  device: GPUDevice,
  { scene, environment }: LitScene,
  { camera, size, bounces }: { readonly camera: Camera; readonly size: Size; readonly bounces: number },
): Promise<Record<string, Contender>> {
  const renderer = await createRenderer(device, size);
  const root = threeScene(scene, environment);
  const pixels = size.width * size.height;
  const contenders = Object.entries(VARIANTS).map(async ([name, { isMegakernel, random }]) => {
    const tracer = new WebGPUPathTracer(renderer) as PathTracer;
    if (isMegakernel) tracer.useMegakernel(true);
    tracer.setRandom(random);
    // No preview, fade or drawing. Clamps and blurring are off only so that the two pictures can be compared.
    Object.assign(tracer, { renderToCanvas: false, dynamicLowRes: false, renderDelay: 0, minSamples: 0 });
    Object.assign(tracer, { clampIndirect: 0, filterGlossyFactor: 0, maxBounces: bounces, asyncCompile: true });
    // This fills the wavefront's largest pool, and gives the megakernel the whole image in one dispatch.
    Object.assign(tracer, { adaptiveFrameBudget: false, frameBudget: SEGMENTS_PER_PIXEL * pixels });
    tracer.setScene(root, threeCamera(camera, size.width / size.height));
    tracer.setSize(size.width, size.height);
    for (tracer.renderSample(); tracer.compiling; tracer.renderSample()) await sleep(COMPILE_POLL_MS);
    const contender: Contender = {
      step: () => tracer.renderSample(),
      async completed() {
        // The first call may only join a count that the tracer began for itself some steps ago.
        await tracer.getSampleCountsAsync();
        return (await tracer.getSampleCountsAsync()).avg * pixels;
      },
      readImage: () => readImage(device, gpuTextureOf(renderer, tracer.target as Texture)),
    };
    return [name, contender];
  });
  return Object.fromEntries(await Promise.all(contenders));
}

function gpuTextureOf({ backend }: WebGPURenderer, texture: Texture): GPUTexture {
  return (backend as unknown as { get(texture: Texture): { texture: GPUTexture } }).get(texture).texture;
}

/** With stand-ins for what three expects of a browser. Nothing is ever drawn to the canvas. */
async function createRenderer(device: GPUDevice, { width, height }: Size): Promise<WebGPURenderer> {
  await installWebGpuGlobals();
  const animation = { requestAnimationFrame: () => 0, cancelAnimationFrame() {} };
  Object.assign(globalThis, { self: animation, requestAnimationFrame: setImmediate });
  const canvas = { width, height, style: {}, getContext: () => ({ configure() {} }) } as unknown as HTMLCanvasElement;
  return new WebGPURenderer({ device, canvas }).init();
}
