import { mat4 } from 'wgpu-matrix';
import displayShader from '../../shaders/display/display.wgsl';
import { SteadylightError } from '../error.ts';
import type { Guides, Samples } from '../frame/images.ts';
import { TextureUsage } from '../gpu/flags.ts';
import { compileKernel, type Kernel } from '../gpu/kernel.ts';
import type { Recorder } from '../gpu/recorder.ts';
import type { Resources, Uniform } from '../gpu/resources.ts';
import type { Size } from '../image/image.ts';
import type { Camera } from '../scene/scene.ts';
import { checkDisplayOptions, type DisplayOptions, type DisplayView, TONE_MAPS } from './display-options.ts';
import { RAMP_STOPS } from './ramp.ts';

export * from './display-options.ts';

/** All that a frame can show. */
export interface DisplaySource {
  /** Linear and premultiplied, of the target's size. */
  readonly image: GPUTexture;
  /** The part of the guides, samples and debug images that the frame uses. */
  readonly renderSize: Size;
  readonly displayMetering: GPUBuffer;
  readonly guides: Guides;
  readonly samples: Samples;
  /** The mean of `samples.counts`. */
  readonly meanCount: number;
  readonly camera: Camera;
  readonly previousCamera: Camera;
  /** Width over height of the cameras' image. */
  readonly aspect: number;
  readonly debugImages?: Readonly<Record<string, GPUTexture>>;
}

/** The ways to turn a texel into a colour. The shader gets their numbers as constants. */
const STYLES = [
  'RADIANCE',
  'OPAQUE_RADIANCE',
  'COUNT',
  'ALBEDO',
  'NORMAL',
  'DEPTH',
  'MOTION',
  'MOTION_ERROR',
  'ALPHA',
  'WEIGHT',
  'VARIANCE',
  'REJECTION',
] as const;

interface ViewRecipe {
  readonly style: (typeof STYLES)[number];
  /** Without it, the debug image of the view's name. */
  readonly texture?: (source: DisplaySource) => GPUTexture;
}

const RECIPES: Readonly<Record<DisplayView, ViewRecipe>> = {
  image: { style: 'RADIANCE', texture: ({ image }) => image },
  raw: { style: 'RADIANCE', texture: ({ samples }) => samples.radiance },
  'sample-map': { style: 'COUNT', texture: ({ samples }) => samples.radiance },
  albedo: { style: 'ALBEDO', texture: ({ guides }) => guides.albedo },
  normal: { style: 'NORMAL', texture: ({ guides }) => guides.normal },
  depth: { style: 'DEPTH', texture: ({ guides }) => guides.motion },
  motion: { style: 'MOTION', texture: ({ guides }) => guides.motion },
  'motion-error': { style: 'MOTION_ERROR', texture: ({ guides }) => guides.motion },
  reactive: { style: 'ALPHA', texture: ({ guides }) => guides.albedo },
  'history-weight': { style: 'WEIGHT' },
  rejection: { style: 'REJECTION' },
  variance: { style: 'VARIANCE' },
  'filtered-current': { style: 'OPAQUE_RADIANCE' },
  'filtered-history': { style: 'OPAQUE_RADIANCE' },
  'alpha-t': { style: 'WEIGHT' },
};

const RAMP = RAMP_STOPS.flatMap((stop) => [...stop.map((byte) => byte / 255), 1]);

/** Turns a frame into sRGB bytes: the tone-mapped image, or a view of what made it. */
export class Display {
  readonly #kernel: Kernel;
  readonly #uniform: Uniform;

  static async create(resources: Resources): Promise<Display> {
    const constants = Object.fromEntries(STYLES.map((style, index) => [`STYLE_${style}`, index]));
    const kernel = await compileKernel(resources.device, displayShader, { constants });
    return new Display(kernel, resources.uniform('display', displayShader.structs.Display));
  }

  private constructor(kernel: Kernel, uniform: Uniform) {
    this.#kernel = kernel;
    this.#uniform = uniform;
  }

  /** Fills `target`, an rgba8unorm storage texture. Its settings lie in one uniform, so record once a submission. */
  record(recorder: Recorder, target: GPUTexture, source: DisplaySource, options: DisplayOptions): void {
    checkDisplayOptions(options);
    checkTarget(target);
    const { view, exposure } = options;
    const texture = viewTexture(view, source);
    const { camera, previousCamera, aspect } = source;
    const size = view === 'image' ? target : source.renderSize;
    this.#uniform.write({
      previousViewFromView: mat4.multiply(mat4.inverse(previousCamera.worldFromView), camera.worldFromView),
      frustum: frustumOf(camera, aspect),
      previousFrustum: frustumOf(previousCamera, aspect),
      ramp: RAMP,
      sourceSize: [size.width, size.height],
      style: STYLES.indexOf(RECIPES[view].style),
      toneMap: TONE_MAPS.indexOf(options.toneMap),
      fixedExposure: exposure === 'auto' ? 0 : 2 ** exposure,
      meanCount: source.meanCount,
      masksEmptyPixels: view === 'raw',
      isPremultiplied: options.premultiplied,
    });
    const { displayMetering: metering } = options.meteredBy ?? source;
    const { counts } = source.samples;
    const bindings = { display: this.#uniform, metering, source: texture, counts, output: target };
    recorder.stage('display');
    recorder.dispatchPixels(this.#kernel, bindings, target);
  }
}

function checkTarget({ format, usage }: GPUTexture): void {
  if (format === 'rgba8unorm' && usage & TextureUsage.STORAGE_BINDING) return;
  const fault = format === 'rgba8unorm' ? 'lacks STORAGE_BINDING usage' : `has the format ${format}`;
  throw new SteadylightError('bad-texture', `The display target ${fault}. Give an rgba8unorm storage texture.`);
}

function viewTexture(view: DisplayView, source: DisplaySource): GPUTexture {
  const texture = RECIPES[view].texture?.(source) ?? source.debugImages?.[view];
  if (texture) return texture;
  const kept = Object.keys(source.debugImages ?? {});
  const remedy = kept.length > 0 ? `It has ${kept.join(', ')}.` : 'Turn on debug images, or use another method.';
  throw new SteadylightError('bad-option', `The view "${view}" needs an image that this method lacks. ${remedy}`);
}

/** The image's half extent (at unit depth, for a perspective), and whether it grows with depth. */
function frustumOf({ projection }: Camera, aspect: number): number[] {
  const isPerspective = projection.type === 'perspective';
  const halfHeight = isPerspective ? Math.tan(projection.yFovRadians / 2) : projection.halfHeight;
  return [halfHeight * aspect, halfHeight, Number(isPerspective)];
}
