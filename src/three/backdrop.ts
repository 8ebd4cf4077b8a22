import type { Color, Texture, Scene as ThreeScene } from 'three';
import { mat4 } from 'wgpu-matrix';
import backdropShader from '../../shaders/three/backdrop.wgsl';
import { TONE_MAPS } from '../display/display.ts';
import { TextureUsage } from '../gpu/flags.ts';
import { type Bindings, compileKernel, type Kernel } from '../gpu/kernel.ts';
import { submit } from '../gpu/recorder.ts';
import type { Resources, Uniform } from '../gpu/resources.ts';
import type { StructValues } from '../gpu/struct.ts';
import { encodeHalves, MAX_HALF } from '../half.ts';
import type { FloatImage, Size } from '../image/image.ts';
import type { Rgb } from '../scene/material.ts';
import type { Camera } from '../scene/scene.ts';
import { panoramaFromWorld } from './environment.ts';
import { rgbOf } from './material-factors.ts';
import { blurred, isPanorama, readLinearImage } from './panorama.ts';
import type { TargetReader } from './render-target.ts';
import { samplingOf, uvTransformOf } from './sampling.ts';
import { isSrgb, watchTexture } from './texels.ts';
import type { Tone } from './tone-mapping.ts';
import type { Warn } from './warnings.ts';
import { Watch } from './watch.ts';

export interface BackdropView {
  readonly scene: ThreeScene;
  readonly camera: Camera;
  readonly tone: Tone;
  /** Whether a scene without a background is transparent there, rather than black. */
  readonly alpha: boolean;
  /** Whether the frame has the background in it already. */
  readonly isTraced: boolean;
}

const WHITE: FloatImage = { width: 1, height: 1, data: Float32Array.of(1, 1, 1, 1) };
const UNMAPPED: Tone = { toneMap: 'linear', exposure: 0 };
const ADDRESS_MODES = { repeat: 'repeat', clamp: 'clamp-to-edge', mirror: 'mirror-repeat' } as const;

/** Shows `scene.background` behind a frame that was traced over nothing. */
export class Backdrop {
  readonly #resources: Resources;
  readonly #kernel: Kernel;
  readonly #uniform: Uniform;
  readonly #warn: Warn;
  readonly #reader: TargetReader | undefined;
  readonly #watch = new Watch();
  #picture: { readonly resources: Resources; readonly bindings: Bindings; readonly isRead: boolean } | undefined;

  static async create(resources: Resources, warn: Warn, reader?: TargetReader): Promise<Backdrop> {
    const kernel = await compileKernel(resources.device, backdropShader, { filtered: ['picture'] });
    return new Backdrop(resources, kernel, warn, reader);
  }

  private constructor(resources: Resources, kernel: Kernel, warn: Warn, reader?: TargetReader) {
    this.#resources = resources;
    this.#kernel = kernel;
    this.#uniform = resources.uniform('backdrop', backdropShader.structs.Backdrop);
    this.#warn = warn;
    this.#reader = reader;
  }

  draw(foreground: GPUTexture, output: GPUTexture, view: BackdropView, isPremultiplied: boolean): void {
    const { background, backgroundBlurriness } = view.scene;
    const isPicture = background && 'isTexture' in background && !view.isTraced;
    const texture = isPicture ? background : undefined;
    watchTexture(this.#watch, texture);
    this.#watch.number(texture && backgroundBlurriness);
    if (this.#watch.hasChanged()) this.#upload(texture, backgroundBlurriness);
    const values = texture && this.#picture?.isRead ? pictureValues(texture, view, output) : colorValues(view);
    this.#uniform.write({ ...values, isPremultiplied });
    const bindings = { ...this.#picture?.bindings, backdrop: this.#uniform, foreground, output };
    submit(this.#resources.device, (recorder) => {
      recorder.stage('backdrop');
      recorder.dispatchPixels(this.#kernel, bindings, output);
    });
  }

  #upload(texture: Texture | undefined, blurriness: number): void {
    const { device } = this.#resources;
    const read = texture && readLinearImage(texture, this.#warn, this.#reader);
    const isAround = texture && isPanorama(texture);
    const image = read && isAround ? blurred(read, blurriness) : (read ?? WHITE);
    const resources = this.#resources.child();
    const usage = TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_DST;
    const picture = resources.texture('background', image, 'rgba16float', { usage });
    const halves = encodeHalves(image.data.map((value) => Math.min(value, MAX_HALF) || 0));
    device.queue.writeTexture({ texture: picture }, halves, { bytesPerRow: 8 * image.width }, [
      image.width,
      image.height,
    ]);
    const [u, v] = texture && !isAround ? samplingOf(texture).wrap : (['repeat', 'clamp'] as const);
    const addressModes = { addressModeU: ADDRESS_MODES[u], addressModeV: ADDRESS_MODES[v] };
    const pictureSampler = device.createSampler({ magFilter: 'linear', minFilter: 'linear', ...addressModes });
    this.#picture?.resources.dispose();
    this.#picture = { resources, bindings: { picture, pictureSampler }, isRead: read !== undefined };
  }
}

function toneValues(color: Rgb, { toneMap, exposure }: Tone): StructValues {
  return { color: color.map((value) => value * 2 ** exposure), toneMap: TONE_MAPS.indexOf(toneMap) };
}

/** three clears to a colour, so that is not tone mapped. */
function colorValues({ scene: { background }, alpha }: BackdropView): StructValues {
  const isColor = background && 'isColor' in background;
  return { ...toneValues(isColor ? rgbOf(background as Color) : [0, 0, 0], UNMAPPED), alpha: isColor || !alpha };
}

function pictureValues(texture: Texture, view: BackdropView, size: Size): StructValues {
  const intensity = view.scene.backgroundIntensity;
  const isAround = isPanorama(texture);
  return {
    // three takes an sRGB picture as finished.
    ...toneValues([intensity, intensity, intensity], isSrgb(texture) ? UNMAPPED : view.tone),
    alpha: 1,
    isPanorama: isAround,
    lookupFromScreen: isAround ? directionFromScreen(view, size) : uvFromScreen(texture),
  };
}

function directionFromScreen({ scene, camera: { worldFromView, projection } }: BackdropView, size: Size): Float32Array {
  const slope = projection.type === 'perspective' ? Math.tan(projection.yFovRadians / 2) : 0;
  const fromView = mat4.multiply(panoramaFromWorld(scene, scene.backgroundRotation).elements, worldFromView);
  return mat4.scale(fromView, [(slope * size.width) / size.height, slope, -1]);
}

function uvFromScreen(texture: Texture): Float32Array {
  const [a, b, c, d, e, f] = uvTransformOf(texture);
  return mat4.create(a / 2, b / 2, 0, 0, c / 2, d / 2, 0, 0, (a + c) / 2 + e, (b + d) / 2 + f, 0, 0, 0, 0, 0, 1);
}
