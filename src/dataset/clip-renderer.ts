import { mat4 } from 'wgpu-matrix';
import storeRadiance from '../../shaders/dataset/store-radiance.wgsl';
import { AutoExposure } from '../frame/exposure.ts';
import { type Frame, FrameSequence, type StageContext } from '../frame/frame.ts';
import { History } from '../frame/history.ts';
import type { Guides, PixelSampling, Samples } from '../frame/images.ts';
import { compileKernel, type Kernel } from '../gpu/kernel.ts';
import { readBuffer, readImage } from '../gpu/readback.ts';
import { type Recorder, submit } from '../gpu/recorder.ts';
import type { Resources, Uniform } from '../gpu/resources.ts';
import { bytesPerTexel } from '../gpu/texel.ts';
import { UniformBudget } from '../sampling/uniform-budget.ts';
import type { Camera, Pose } from '../scene/scene.ts';
import type { Tracer } from '../tracer/tracer.ts';
import { TracerView } from '../tracer/tracer-view.ts';
import type { Clip, ClipTensor } from './shard.ts';

export interface ClipShape {
  /** Clips are square. */
  readonly side: number;
  readonly frames: number;
  readonly referenceSpp: number;
  readonly bounces: number;
}

export interface ClipScript {
  readonly seed: number;
  /** Whether to render as another renderer would: white noise, and guides from each pixel's centre. */
  readonly outside: boolean;
  at(frame: number): { readonly camera: Camera; readonly pose: Pose };
}

/** Independent means of these many samples: any count up to 63 is a mix of them. */
export const LAYER_COUNTS = [1, 2, 4, 8, 16, 32];
/** The last frames, whose difference the temporal loss needs. */
const REFERENCE_FRAMES = 2;
const GUIDES = ['albedo', 'normal', 'motion'] as const;
const PROBE_SPP = 2;

type Stages = [view: TracerView, budget: UniformBudget, exposure: AutoExposure, store: Kernel];
type TensorName = (typeof GUIDES)[number] | 'layers' | 'reference';

/** Renders training clips of one scene into buffers that are laid out as a shard's tensors. */
export class ClipRenderer {
  readonly #context: StageContext;
  readonly #tracer: Tracer;
  readonly #shape: ClipShape;
  readonly #stages: Stages;
  readonly #frames: FrameSequence;
  readonly #storing: Uniform;
  readonly #tensors: Record<TensorName, Omit<ClipTensor, 'bytes'> & { buffer: GPUBuffer }>;

  static async create(resources: Resources, tracer: Tracer, shape: ClipShape): Promise<ClipRenderer> {
    const context = { resources, history: new History(), capacity: { width: shape.side, height: shape.side } };
    const stages = await Promise.all([
      TracerView.create(context, tracer),
      UniformBudget.create(context),
      AutoExposure.create(context),
      compileKernel(resources.device, storeRadiance),
    ]);
    return new ClipRenderer(context, tracer, shape, stages);
  }

  private constructor(context: StageContext, tracer: Tracer, shape: ClipShape, stages: Stages) {
    const { side, frames } = shape;
    const tensor = (dtype: ClipTensor['dtype'], ...images: number[]) => {
      const bytes = images.reduce((product, length) => product * length, side * side * (dtype === 'F16' ? 8 : 16));
      return { dtype, shape: [...images, side, side, 4], buffer: context.resources.buffer('training clip', bytes) };
    };
    this.#context = context;
    this.#tracer = tracer;
    this.#shape = shape;
    this.#stages = stages;
    this.#frames = new FrameSequence(context);
    this.#storing = context.resources.uniform('storing', storeRadiance.structs.Storing);
    this.#tensors = {
      layers: tensor('F16', frames, LAYER_COUNTS.length),
      reference: tensor('F16', REFERENCE_FRAMES),
      albedo: tensor('F16', frames),
      normal: tensor('F16', frames),
      motion: tensor('F32', frames),
    };
  }

  /** A quick look at a clip's last frame: its exposure, the share of pixels that are lit, and how varied its guides are. */
  async probe(script: ClipScript, clip: number): Promise<{ exposure: number; litShare: number; detail: number }> {
    const { device } = this.#context.resources;
    const { frame, guides } = this.#begin(script, (clip + 1) * this.#shape.frames - 1, true, 'area');
    const { samples, metering } = submit(device, (recorder) => {
      const samples = this.#trace({ ...frame, recorder }, PROBE_SPP, 0);
      return { samples, ...this.#stages[2].record({ ...frame, recorder }, samples) };
    });
    const [meter, radiance, albedo, normal] = await Promise.all([
      readBuffer(device, metering),
      readImage(device, samples.radiance),
      readImage(device, guides.albedo),
      readImage(device, guides.normal),
    ]);
    const pixels = this.#shape.side ** 2;
    let lit = 0;
    let change = 0;
    for (let i = 4; i < 4 * pixels; i += 4) {
      lit += Number(radiance.data[i] + radiance.data[i + 1] + radiance.data[i + 2] > 0);
      change += Math.abs(albedo.data[i + 1] - albedo.data[i - 3]) + Math.abs(normal.data[i] - normal.data[i - 4]);
    }
    return { exposure: new Float32Array(meter)[0], litShare: lit / pixels, detail: change / pixels };
  }

  /** Submits all of a clip's work before it returns, so the next may start at once. A script's clips go in order. */
  async render(script: ClipScript, clip: number, exposure: number): Promise<Clip> {
    const { device } = this.#context.resources;
    const { frames, side, referenceSpp } = this.#shape;
    const views = new Float32Array(16 * frames);
    for (let index = 0; index < frames; index++) {
      const number = clip * frames + index;
      const { frame, guides } = this.#begin(script, number, number === 0, script.outside ? 'point' : 'area');
      views.set(frame.viewFromWorld, 16 * index);
      submit(device, (recorder) => this.#copyGuides(recorder, guides, index));
      // The samples follow the guides' choice, and must still cover their pixels.
      if (script.outside) this.#begin(script, number, number === 0, 'area');
      const store = (name: TensorName, image: number, spp: number, stream: number): void => {
        this.#storing.write({ exposure, firstTexel: image * side * side });
        submit(device, (recorder) => {
          const samples = this.#trace({ ...frame, recorder }, spp, stream, script.outside && name === 'layers');
          const bindings = {
            ...samples,
            frame: frame.uniform,
            storing: this.#storing,
            texels: this.#tensors[name].buffer,
          };
          recorder.dispatchPixels(this.#stages[3], bindings, frame.size);
        });
      };
      for (const [layer, spp] of LAYER_COUNTS.entries())
        store('layers', index * LAYER_COUNTS.length + layer, spp, layer);
      const reference = index - (frames - REFERENCE_FRAMES);
      if (reference >= 0) store('reference', reference, referenceSpp, LAYER_COUNTS.length);
      this.#context.history.commit();
    }
    const reads = Object.entries(this.#tensors).map(async ([name, { buffer, ...tensor }]) => [
      name,
      { ...tensor, bytes: new Uint8Array(await readBuffer(device, buffer)) },
    ]);
    const viewFromWorld = { dtype: 'F32', shape: [frames, 4, 4], bytes: new Uint8Array(views.buffer) };
    return { ...Object.fromEntries(await Promise.all(reads)), viewFromWorld };
  }

  #begin(
    script: ClipScript,
    index: number,
    cut: boolean,
    pixelSampling: PixelSampling,
  ): { frame: Frame; guides: Guides } {
    const { camera, pose } = script.at(index);
    const request = {
      size: this.#context.capacity,
      seed: script.seed,
      cut,
      viewFromWorld: mat4.inverse(camera.worldFromView),
    };
    this.#tracer.setPose(pose);
    return submit(this.#context.resources.device, (recorder) => {
      const frame = this.#frames.begin(recorder, request);
      const options = { camera, aspect: 1, pixelSampling, background: 'environment', ground: false } as const;
      return { frame, guides: this.#stages[0].renderGuides(frame, options) };
    });
  }

  #trace(frame: Frame, spp: number, stream: number, whiteNoise = false): Samples {
    const [view, budget] = this.#stages;
    return view.trace(frame, budget.record(frame, spp), { bounces: this.#shape.bounces, stream, whiteNoise });
  }

  #copyGuides(recorder: Recorder, guides: Guides, index: number): void {
    const { side } = this.#shape;
    for (const name of GUIDES) {
      const bytesPerRow = side * bytesPerTexel(guides[name].format);
      const target = { buffer: this.#tensors[name].buffer, offset: index * side * bytesPerRow, bytesPerRow };
      recorder.flush().copyTextureToBuffer({ texture: guides[name] }, target, [side, side]);
    }
  }
}
