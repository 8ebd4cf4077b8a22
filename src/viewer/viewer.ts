import { messageOf, SteadylightError } from '../error.ts';
import type { Scene, TaskOptions } from '../scene/scene.ts';
import { type CanvasDevice, connectCanvas } from './canvas-device.ts';
import { Director } from './director.ts';
import { FrameLoop } from './frame-loop.ts';
import { hasFailed, setPageState, showFailure, showNotice, showProgress } from './messages.ts';
import type { Gesture } from './navigation.ts';
import { Session, type Wishes } from './session.ts';
import { fetchScene, isPanoramaFile, readPanorama } from './sources.ts';
import { Statistics } from './statistics.ts';
import { SCENE_CHOICES, type ViewerOptions, viewsOf } from './viewer-options.ts';

/** What the controls show. */
export interface ViewerState extends Wishes {
  readonly scene: Scene;
  readonly hasTimer: boolean;
}

const SCALE_WITHOUT_TIMER = 0.75;
const NO_TIMER =
  'This browser or GPU has no timestamp queries, so the resolution cannot follow the frame time. ' +
  `The scale is fixed at ${SCALE_WITHOUT_TIMER}; Settings has others.`;
/** A device that is lost again this soon will go on being lost. */
const LEAST_DEVICE_LIFE_MS = 30_000;

/** Keeps a scene running while the user changes it. What fails leaves the last good scene and settings in place. */
export class Viewer {
  readonly #canvas: HTMLCanvasElement;
  readonly #onState: (state: ViewerState) => void;
  readonly #statistics = new Statistics();
  readonly #loop: FrameLoop;
  #gpu: Promise<CanvasDevice>;
  #wishes: Wishes;
  #session: Session | undefined;
  #opening: AbortController | undefined;
  /** Changes to the session, one at a time. */
  #queue: Promise<void> = Promise.resolve();
  #lastLossMs = Number.NEGATIVE_INFINITY;

  constructor(canvas: HTMLCanvasElement, options: ViewerOptions, onState: (state: ViewerState) => void) {
    this.#canvas = canvas;
    this.#onState = onState;
    this.#wishes = { options };
    this.#gpu = this.#connect();
    this.#loop = new FrameLoop({
      draw: async (nowMs) => !hasFailed() && (this.#session?.draw(nowMs, this.#statistics) ?? false),
      workDone: async () => this.#session?.gpu.device.queue.onSubmittedWorkDone(),
      onFrameDone: (isIdle) => this.#onFrameDone(isIdle),
      onError: showFailure,
    });
    this.#open({}, async (task) => new Director(await fetchScene(options.scene, task)));
  }

  /** With no changes, it fits the image to the window. */
  change(changes: Partial<ViewerOptions> = {}, panorama = this.#wishes.panorama): void {
    const options = { ...this.#wishes.options, ...changes };
    const view = viewsOf(options.method).includes(options.view) ? options.view : 'image';
    this.#wishes = { options: { ...options, view }, panorama };
    this.#publish();
    this.#enqueue(() => this.#apply());
  }

  openScene(source: string | readonly File[]): void {
    const changes = { scene: typeof source === 'string' ? source : '', ...SCENE_CHOICES };
    this.#open(changes, async (task) => new Director(await fetchScene(source, task)));
  }

  /** Takes a panorama, a scene with its side files, or both. */
  async openFiles(pending: Promise<readonly File[]>): Promise<void> {
    try {
      const files = await pending;
      const [panorama, others] = [files.find(isPanoramaFile), files.filter((file) => !isPanoramaFile(file))];
      showNotice();
      if (panorama) this.change({ env: 'file' }, await readPanorama(panorama));
      if (others.length > 0 || !panorama) this.openScene(others);
    } catch (error) {
      showNotice(messageOf(error));
    }
  }

  move(gesture: Gesture): void {
    this.#session?.director.move(gesture);
    this.#wake();
  }

  resetCamera(): void {
    this.#session?.director.resetCamera();
    this.#wake();
  }

  async #connect(): Promise<CanvasDevice> {
    const gpu = await connectCanvas(this.#canvas, showFailure);
    void gpu.device.lost.then(({ message }) => this.#recover(message));
    return gpu;
  }

  #recover(cause: string): void {
    const director = this.#session?.director;
    const isRepeated = performance.now() - this.#lastLossMs < LEAST_DEVICE_LIFE_MS;
    this.#lastLossMs = performance.now();
    this.#session = undefined;
    if (director && !isRepeated) {
      this.#gpu = this.#connect();
      this.#open({}, async () => director);
    } else {
      const remedy = 'Reload with fewer samples, or a smaller image or scene.';
      showFailure(new SteadylightError('gpu', `The GPU device was lost (${cause}). ${remedy}`));
    }
  }

  /** Prepares a session beside the running one, and swaps them when it is ready. A later call supersedes this one. */
  async #open(changes: Partial<ViewerOptions>, direct: (task: TaskOptions) => Promise<Director>): Promise<void> {
    this.#opening?.abort();
    this.#opening = new AbortController();
    const { signal } = this.#opening;
    const task: TaskOptions = {
      signal,
      onProgress: ({ step, fraction }) => signal.aborted || showProgress(step, fraction),
    };
    setPageState('loading');
    showProgress('Loading the scene');
    showNotice();
    try {
      const [gpu, director] = await Promise.all([this.#gpu, direct(task)]);
      const lacksTimer = !gpu.hasTimer && this.#wishes.options.scale === 'auto';
      const withChanges = ({ options, panorama }: Wishes): Wishes => ({
        options: { ...options, ...changes, ...(lacksTimer && { scale: SCALE_WITHOUT_TIMER }) },
        panorama,
      });
      const session = await Session.create(gpu, director, withChanges(this.#wishes), task);
      this.#enqueue(async () => {
        if (signal.aborted) return session.dispose();
        this.#session?.dispose();
        this.#session = session;
        this.#wishes = withChanges(this.#wishes);
        showNotice(...(lacksTimer ? [NO_TIMER] : []), ...session.warnings);
        this.#finishOpening();
      });
    } catch (error) {
      if (signal.aborted) return;
      if (!this.#session) return showFailure(error);
      showNotice(messageOf(error));
      this.#finishOpening();
    }
  }

  #finishOpening(): void {
    this.#opening = undefined;
    this.change();
  }

  #enqueue(step: () => Promise<void>): void {
    this.#queue = this.#queue.then(step).catch(showFailure);
  }

  async #apply(): Promise<void> {
    const [session, wishes] = [this.#session, this.#wishes];
    if (!session || session.wishes === wishes) return;
    const slowNote = setTimeout(() => this.#opening || showProgress('Applying the settings'), 400);
    try {
      await session.apply(wishes);
    } catch (error) {
      // After a lost device, the new `Session` gets these wishes.
      if (session !== this.#session) return;
      showNotice(messageOf(error));
      // The renderer may have taken some of the wishes before another was refused.
      await session.apply(session.wishes);
      this.#wishes = session.wishes;
      this.#publish();
    } finally {
      clearTimeout(slowNote);
    }
    if (!this.#opening) showProgress();
    this.#wake();
  }

  #publish(): void {
    if (!this.#session) return;
    const { director, gpu } = this.#session;
    this.#onState({ ...this.#wishes, scene: director.scene, hasTimer: gpu.hasTimer });
    if (!this.#opening) setPageState('rendering');
  }

  #wake(): void {
    if (!this.#opening) setPageState('rendering');
    this.#loop.wake();
  }

  #onFrameDone(isIdle: boolean): void {
    const isSettled = !this.#opening && this.#session?.wishes === this.#wishes;
    if (isIdle && isSettled) setPageState('converged');
    this.#statistics.show(isIdle);
  }
}
