import type { DisplayOptions } from '../display/display.ts';
import { sameSize } from '../image/image.ts';
import type { FrameReport, Renderer } from '../pipeline/renderer.ts';
import type { RenderSettings } from '../pipeline/settings.ts';
import { ADAPTIVE_REST_FRAMES } from '../reconstruct/neural/rest.ts';
import type { CanvasDevice, Canvases } from './canvas-device.ts';
import type { Shot } from './director.ts';
import { isDebugView, type ViewerMethod, type ViewerOptions, viewsOf } from './viewer-options.ts';

/** In a comparison, only the reference goes on past this many still frames, or the two sides would come to agree. */
const COMPARED_STILL_FRAMES = 16;

/** What a pane shows. */
export interface PaneStatus {
  readonly method: ViewerMethod;
  readonly report: FrameReport;
  /** The samples a pixel since the image last moved. */
  readonly restSpp: number;
}

/** One method's image on one canvas. Once it has converged it is only shown again, which traces nothing. */
export class Pane {
  readonly renderer: Renderer;
  readonly #gpu: CanvasDevice;
  readonly #side: keyof Canvases;
  #method: ViewerMethod;
  #last: (PaneStatus & { readonly settings: RenderSettings }) | undefined;
  #isStale = false;

  constructor(gpu: CanvasDevice, side: keyof Canvases, renderer: Renderer, method: ViewerMethod) {
    this.renderer = renderer;
    this.#gpu = gpu;
    this.#side = side;
    this.#method = method;
  }

  /** Undefined until a frame has been rendered with the present settings. */
  get status(): PaneStatus | undefined {
    return this.#last?.settings === this.renderer.settings ? this.#last : undefined;
  }

  /** Frames keep the earlier method and settings until this resolves. */
  async configure(method: ViewerMethod, changes: Partial<RenderSettings>): Promise<void> {
    const { size = this.renderer.settings.size, ...others } = changes;
    const isSet = ([key, value]: [string, unknown]): boolean =>
      value === undefined || value === this.renderer.settings[key as keyof RenderSettings];
    if (!sameSize(size, this.renderer.settings.size) || !Object.entries(others).every(isSet)) {
      await this.renderer.configure(changes);
    }
    if (method !== this.#method) this.#isStale = true;
    this.#method = method;
  }

  /** Settings arrive before the options that asked for them, so a view that the renderer lacks gives way. */
  displayFor({ view, exposure, toneMap }: ViewerOptions): Partial<DisplayOptions> {
    const { method, debug } = this.renderer.settings;
    const isKept = view !== 'image' && viewsOf(method).includes(view) && (debug || !isDebugView(view));
    const plain = this.#method === 'raw' ? 'raw' : 'image';
    return { view: isKept ? view : plain, exposure, toneMap };
  }

  /** Submits a frame, and gives whether another would change the image. `leader` lends its automatic exposure. */
  async draw(shot: Shot, hasChanged: boolean, options: ViewerOptions, leader?: Pane): Promise<boolean> {
    // A long rest takes even counts, so the sampler's map is shown by starting again and stopping before that.
    const isPastMap = this.#showsSampler(options) && (this.status?.report.stillFrames ?? 0) > ADAPTIVE_REST_FRAMES;
    const isDue = hasChanged || isPastMap || this.#isStale || !this.#isDone(options);
    const { renderer } = this;
    const { settings } = renderer;
    const shown = (): { target: GPUTexture; display: Partial<DisplayOptions> } => ({
      target: this.#gpu.nextTarget(this.#side, settings.size),
      display: { ...this.displayFor(options), meteredBy: leader?.status && leader.renderer.frame },
    });
    const request = { ...shot, cut: shot.cut || isPastMap };
    if (isDue && settings.backend === 'wgsl') {
      this.#record(renderer.render({ ...request, ...shown() }));
    } else {
      // A canvas's texture lasts for one task, and a library may take several.
      if (isDue) this.#record(await renderer.renderAsync(request), settings);
      if (!this.status) return true;
      const { target, display } = shown();
      renderer.present(target, display);
    }
    return !this.#isDone(options);
  }

  #record(report: FrameReport, settings = this.renderer.settings): void {
    const restSpp = report.spp + (report.stillFrames > 0 ? (this.#last?.restSpp ?? 0) : 0);
    this.#last = { method: this.#method, report, restSpp, settings };
    this.#isStale = false;
  }

  #showsSampler({ view }: ViewerOptions): boolean {
    const { method, sampling } = this.renderer.settings;
    return view === 'sample-map' && method === 'neural' && sampling === 'adaptive';
  }

  #isDone(options: ViewerOptions): boolean {
    if (!this.status) return false;
    const { restSpp, report } = this.status;
    const isHeld = options.compare !== 'none' && this.#method !== 'accumulate';
    return (
      restSpp >= options.restSpp ||
      (isHeld && report.stillFrames + 1 >= COMPARED_STILL_FRAMES) ||
      (this.#showsSampler(options) && report.stillFrames >= ADAPTIVE_REST_FRAMES)
    );
  }
}
