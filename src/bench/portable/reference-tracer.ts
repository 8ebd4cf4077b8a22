import { FrameSequence, type StageContext } from '../../frame/frame.ts';
import { History } from '../../frame/history.ts';
import { readImage } from '../../gpu/readback.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources } from '../../gpu/resources.ts';
import type { FloatImage, Size } from '../../image/image.ts';
import type { Renderer } from '../../pipeline/renderer.ts';
import { MAX_SPP } from '../../pipeline/settings.ts';
import { Accumulate } from '../../reconstruct/accumulate/accumulate.ts';
import { poseScene } from '../../scene/pose.ts';
import { TracerView } from '../../tracer/tracer-view.ts';
import { type Window, windowMask } from './images.ts';
import type { ClipFrame } from './play-frames.ts';

/** Enough to keep the GPU busy while the CPU loads a scene. */
const PASSES_IN_FLIGHT = 16;

export interface ReferenceArea {
  readonly size: Size;
  /** None means the whole image. */
  readonly windows: readonly Window[];
}

export interface ReferencePart {
  readonly seed: number;
  readonly spp: number;
  /** From `passSppFor`. */
  readonly passSpp: number;
  /** Parts of one reference take passes that do not overlap. */
  readonly firstPass: number;
  /** Hears of each pass before it is submitted, and may throw to stop. */
  readonly onPass: (doneSpp: number) => void;
}

export function pixelsOf({ size, windows }: ReferenceArea): number {
  return windowMask(windows, size, 1).reduce((sum, inside) => sum + inside, 0);
}

/** A power of two, which takes whole blocks of each pixel's Sobol sequence. */
export function passSppFor(pixels: number, pathsPerPass: number): number {
  return Math.min(MAX_SPP, 2 ** Math.max(0, Math.floor(Math.log2(pathsPerPass / pixels))));
}

/** The plain mean of many samples, traced in the windows alone. Other pixels stay black. */
export class ReferenceTracer {
  readonly #context: StageContext;
  readonly #renderer: Renderer;
  readonly #windows: readonly Window[];
  readonly #pixels: number;
  readonly #view: TracerView;
  readonly #mean: Accumulate;
  readonly #frames: FrameSequence;
  readonly #counts: GPUTexture;
  /** `Accumulate` asks for it, but reads it only for its debug images. */
  readonly #metering: GPUBuffer;
  readonly #inFlight: Promise<unknown>[] = [];
  #countedSpp = 0;

  /** It has the scene, bounces, background and ground of `renderer`. */
  static async create(resources: Resources, renderer: Renderer, area: ReferenceArea): Promise<ReferenceTracer> {
    const context = { resources, history: new History(), capacity: area.size };
    const [view, mean] = await Promise.all([TracerView.create(context, renderer.tracer), Accumulate.create(context)]);
    return new ReferenceTracer(context, renderer, area, view, mean);
  }

  private constructor(
    context: StageContext,
    renderer: Renderer,
    area: ReferenceArea,
    view: TracerView,
    mean: Accumulate,
  ) {
    this.#context = context;
    this.#renderer = renderer;
    this.#windows = area.windows;
    this.#pixels = pixelsOf(area);
    this.#view = view;
    this.#mean = mean;
    this.#frames = new FrameSequence(context);
    this.#counts = context.resources.texture('reference counts', area.size, 'r32uint');
    this.#metering = context.resources.buffer('unused metering', 0);
  }

  /** Resolves once the last pass is submitted, so that the next part can follow while `image` is on its way. */
  async submit(request: ClipFrame, part: ReferencePart): Promise<{ image: Promise<FloatImage> }> {
    const { device } = this.#context.resources;
    const { camera, animation, time } = request;
    const { tracer, scene, settings } = this.#renderer;
    const { bounces, background, ground } = settings;
    const size = this.#context.capacity;
    const view = { camera, aspect: size.width / size.height, pixelSampling: 'area', background, ground } as const;
    const metering = this.#metering;
    tracer.setPose(poseScene(scene, { animation, time }));
    // They also set the camera. Once is enough, and in every pass they would cost more than small windows do.
    const guides = submit(device, (recorder) =>
      this.#view.renderGuides(this.#frames.begin(recorder, { size, seed: part.seed, cut: true }), view),
    );
    for (let pass = 0; ; pass++) {
      const doneSpp = pass * part.passSpp;
      const spp = Math.min(part.passSpp, part.spp - doneSpp);
      part.onPass(doneSpp);
      this.#setCounts(spp);
      const mean = submit(device, (recorder) => {
        const number = part.firstPass + pass;
        const frame = this.#frames.begin(recorder, { size, number, seed: part.seed, cut: pass === 0 });
        const counts = { counts: this.#counts, total: spp * this.#pixels, maxCount: spp };
        const samples = this.#view.trace(frame, counts, { bounces });
        return this.#mean.reconstruct(frame, { guides, samples, metering, previousMetering: metering, isStill: true });
      });
      this.#context.history.commit();
      this.#inFlight.push(device.queue.onSubmittedWorkDone());
      if (this.#inFlight.length === PASSES_IN_FLIGHT) await this.#inFlight.shift();
      if (doneSpp + spp === part.spp) return { image: readImage(device, mean) };
    }
  }

  readTracedPaths(): Promise<number> {
    return this.#view.readTracedPaths();
  }

  #setCounts(spp: number): void {
    if (spp === this.#countedSpp) return;
    const { resources, capacity: size } = this.#context;
    const counts = windowMask(this.#windows, size, spp);
    resources.device.queue.writeTexture({ texture: this.#counts }, counts, { bytesPerRow: 4 * size.width }, size);
    this.#countedSpp = spp;
  }
}
