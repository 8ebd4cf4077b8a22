import type { DisplayOptions } from '../display/display.ts';
import { SteadylightError } from '../error.ts';
import { TextureUsage } from '../gpu/flags.ts';
import { checkInteger, withDefaults } from '../options.ts';
import type { PoseOptions } from '../scene/pose.ts';
import type { Camera, Pose } from '../scene/scene.ts';

/** A canvas, or an rgba8unorm storage texture. It has the renderer's size. */
export type RenderTarget = GPUTexture | HTMLCanvasElement | OffscreenCanvas;

export interface RenderRequest extends PoseOptions {
  /** By default the scene's first camera, else one that frames the scene. */
  readonly camera?: Camera;
  /** In place of `animation`, `time` and `overrides`. It is kept, not copied: give a new object for a new pose. */
  readonly pose?: Pose;
  /** Drops the history, as after a change of shot. */
  readonly cut?: boolean;
  /** With the seed, it picks the random numbers. By default frames count up from 0, and again after each cut. */
  readonly number?: number;
  /** Where to show the frame. */
  readonly target?: RenderTarget;
  readonly display?: Partial<DisplayOptions>;
}

const NO_REQUEST: RenderRequest = {
  camera: undefined,
  pose: undefined,
  animation: undefined,
  time: undefined,
  overrides: undefined,
  cut: undefined,
  number: undefined,
  target: undefined,
  display: undefined,
};

export function checkRequest(given: RenderRequest): RenderRequest {
  const request = withDefaults(NO_REQUEST, given);
  if (request.number !== undefined) checkInteger('number', request.number, 0, 2 ** 32 - 1);
  if (request.pose && (request.animation !== undefined || request.overrides)) {
    throw new SteadylightError('bad-option', 'pose replaces animation and overrides. Give one or the other.');
  }
  return request;
}

/** The device that each canvas was last configured for. */
const canvasDevices = new WeakMap<GPUCanvasContext, GPUDevice>();

export function targetTexture(device: GPUDevice, target: RenderTarget): GPUTexture {
  if (!('getContext' in target)) return target;
  const context = target.getContext('webgpu') as GPUCanvasContext | null;
  if (!context) {
    throw new SteadylightError('bad-option', 'The canvas already has a 2D or WebGL context. Give a new canvas.');
  }
  if (canvasDevices.get(context) !== device) {
    const usage = TextureUsage.STORAGE_BINDING | TextureUsage.RENDER_ATTACHMENT;
    context.configure({ device, format: 'rgba8unorm', usage, alphaMode: 'premultiplied' });
    canvasDevices.set(context, device);
  }
  return context.getCurrentTexture();
}
