import { readImage } from '../../gpu/readback.ts';
import type { StageTimes } from '../../gpu/timer.ts';
import type { FloatImage } from '../../image/image.ts';
import type { Renderer, RenderRequest } from '../../pipeline/renderer.ts';
import { awaitedLater } from '../../promises.ts';
import type { Camera } from '../../scene/scene.ts';

/** What one frame of a clip shows. */
export type ClipFrame = RenderRequest & { readonly camera: Camera };

/** A row's method on the GPU. */
export interface Player {
  /** What traces its paths. */
  readonly view: Renderer;
  readonly hasHistory: boolean;
  /** Submits a frame. The image holds until the next. */
  play(request: RenderRequest): { image: GPUTexture; times: Promise<StageTimes | undefined>[] };
}

export interface Playlist {
  /** One for each frame. */
  readonly requests: readonly RenderRequest[];
  /** The frames to read back, rising. */
  readonly wanted: readonly number[];
  /** Hears of them in order. No new frame is submitted until it settles, and a throw ends the play. */
  readonly onImage: (frame: number, image: FloatImage) => void | Promise<void>;
  readonly signal?: AbortSignal;
}

export interface Played {
  /** Counted on the GPU, over all frames that were rendered. */
  readonly paths: number;
  readonly pathsPerPixel: number;
  /** Of the frame with the median GPU time. Undefined without timestamps. */
  readonly times: StageTimes | undefined;
  /** By the wall clock, over all frames. */
  readonly meanFrameMs: number;
}

/** As many as a view can time at once. */
const FRAMES_IN_FLIGHT = 3;
/** So that a method without history has a median time too. */
const EXTRA_TIMED_FRAMES = 5;

/** Without history, `view` must use the method `accumulate`, and shows each frame's own samples. */
export function viewPlayer(view: Renderer, hasHistory: boolean): Player {
  const play: Player['play'] = (request) => {
    const { times } = view.render(hasHistory ? request : { ...request, cut: true });
    return { image: view.frame.image, times: [times] };
  };
  return { view, hasHistory, play };
}

/** Plays a clip from a fresh history, with the GPU kept busy. A method without history skips the unwanted frames. */
export async function playFrames(device: GPUDevice, player: Player, playlist: Playlist): Promise<Played> {
  const { requests, wanted, onImage, signal } = playlist;
  const { view, hasHistory } = player;
  const isWanted = new Set(wanted);
  const steps = hasHistory
    ? requests.map((_, frame) => ({ frame, isRead: isWanted.has(frame) }))
    : [
        ...Array.from({ length: EXTRA_TIMED_FRAMES }, () => ({ frame: wanted[0], isRead: false })),
        ...wanted.map((frame) => ({ frame, isRead: true })),
      ];
  const timed: StageTimes[] = [];
  const submit = async ({ frame, isRead }: (typeof steps)[number]): Promise<[number, FloatImage | undefined]> => {
    const { image, times } = player.play(requests[frame]);
    const reading = isRead ? readImage(device, image) : undefined;
    const [pixels, , ...parts] = await Promise.all([reading, device.queue.onSubmittedWorkDone(), ...times]);
    if (parts.every((part) => part !== undefined)) timed.push(sumOfTimes(parts));
    return [frame, pixels];
  };

  view.invalidate();
  const pathsBefore = await view.readTracedPaths();
  const start = performance.now();
  const inFlight: ReturnType<typeof submit>[] = [];
  for (let next = 0; next < steps.length || inFlight.length > 0;) {
    signal?.throwIfAborted();
    while (next < steps.length && inFlight.length < FRAMES_IN_FLIGHT) {
      inFlight.push(awaitedLater(submit(steps[next++])));
    }
    const [frame, pixels] = await inFlight.splice(0, 1)[0];
    if (pixels) await onImage(frame, pixels);
  }
  const meanFrameMs = (performance.now() - start) / steps.length;
  const paths = (await view.readTracedPaths()) - pathsBefore;
  const { width, height } = view.settings.size;
  const times = timed.sort((a, b) => a.totalMs - b.totalMs)[(timed.length - 1) >> 1];
  return { paths, pathsPerPixel: paths / (steps.length * width * height), times, meanFrameMs };
}

function sumOfTimes(parts: readonly StageTimes[]): StageTimes {
  return {
    totalMs: parts.reduce((sum, { totalMs }) => sum + totalMs, 0),
    stagesMs: Object.assign({}, ...parts.map(({ stagesMs }) => stagesMs)),
  };
}
