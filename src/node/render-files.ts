import type { DisplayOptions } from '../display/display-options.ts';
import type { StageTimes } from '../gpu/timer.ts';
import type { ByteImage, FloatImage } from '../image/image.ts';
import { spreadOf, spreadsOf } from '../metrics/spread.ts';
import type { RenderRequest } from '../pipeline/render-request.ts';
import type { Renderer } from '../pipeline/renderer.ts';
import { writeFileAtomically } from './atomic-file.ts';
import { frameCount, framesOf, type Run } from './frame-plan.ts';
import { GpuErrors } from './gpu-errors.ts';
import { encodeImage, isPngPath } from './image-file.ts';
import { withImagePool } from './image-pool.ts';
import { inFlight } from './in-flight.ts';
import { frameProgress, type Progress } from './progress.ts';
import { framePath, isSequence } from './sequence.ts';

export interface FrameSchedule {
  readonly output: string;
  /** For PNG output. */
  readonly display: Pick<DisplayOptions, 'view' | 'exposure' | 'toneMap'>;
  readonly runs: readonly Run[];
  /** Other frames are rendered only for their history. */
  readonly isWritten: (frame: number) => boolean;
  readonly stamp: string | undefined;
  readonly requestOf: (frame: number) => RenderRequest;
  /** What the progress bar says of a frame. */
  readonly stepOf: (frame: number) => string;
  readonly onProgress: (progress: Progress) => void;
}

export interface RenderedFrames {
  /** The `performance.now()` at which the GPU finished the first frame. */
  readonly firstImageAt: number | undefined;
  /** Medians over the frames. Undefined on a device without timestamps. */
  readonly gpuTimes: StageTimes | undefined;
}

interface Rendered {
  readonly frame: number;
  readonly image: FloatImage | ByteImage | undefined;
}

/** One frame runs while the next is recorded. More would only hold memory and delay the news of a failure. */
const MAX_FRAMES_ON_GPU = 2;
/** Encoded and written side by side: PNG on Node's four worker threads, and the others on ours. */
const MAX_FRAMES_BEING_WRITTEN = 4;

/**
 * Renders the frames in order and writes them meanwhile. A frame is written only once it is known to be sound, and
 * after a failure the frames before it are still written.
 */
export async function renderFiles(
  device: GPUDevice,
  renderer: Renderer,
  schedule: FrameSchedule,
): Promise<RenderedFrames> {
  const { output, display, runs, isWritten, stamp } = schedule;
  const errors = new GpuErrors(device);
  const read = (): Promise<FloatImage | ByteImage> =>
    isPngPath(output) ? renderer.readDisplayImage(display) : renderer.readImage();
  const firstFrames = new Set(runs.map(({ first }) => first));
  const advance = frameProgress(frameCount(runs), schedule.onProgress);
  const times: StageTimes[] = [];
  let firstImageAt: number | undefined;
  // A library submits a frame in parts, and one frame's parts cannot be watched while another's are.
  const isWhole = renderer.settings.backend === 'wgsl';
  const submit = (frame: number): Promise<Rendered> =>
    errors[isWhole ? 'submitting' : 'during'](async () => {
      const request = { ...schedule.requestOf(frame), number: frame, cut: firstFrames.has(frame) };
      const report = isWhole ? renderer.render(request) : await renderer.renderAsync(request);
      // Reading the first frame too refuses a view that the method lacks before the others are rendered.
      const isRead = isWritten(frame) || (request.cut && display.view !== 'image');
      const [image, measured] = await Promise.all([isRead ? read() : device.queue.onSubmittedWorkDone(), report.times]);
      if (measured) times.push(measured);
      firstImageAt ??= performance.now();
      advance(schedule.stepOf(frame));
      return { frame, image: isWritten(frame) ? image : undefined };
    });

  await withImagePool(async (pool) => {
    const write = async ({ frame, image }: Rendered): Promise<void> => {
      if (!image) return;
      const task = { path: framePath(output, frame), moved: image, stamp };
      const needsThread = isSequence(output) && !isPngPath(output);
      await writeFileAtomically(task.path, await (needsThread ? pool.run('encodeImage', task) : encodeImage(task)));
    };
    const rendered = inFlight(framesOf(runs), isWhole ? MAX_FRAMES_ON_GPU : 1, submit);
    for await (const _ of inFlight(rendered, MAX_FRAMES_BEING_WRITTEN, write));
  });
  return { firstImageAt, gpuTimes: medianTimes(times) };
}

function medianTimes(times: readonly StageTimes[]): StageTimes | undefined {
  if (times.length === 0) return undefined;
  const stages = Object.entries(spreadsOf(times.map(({ stagesMs }) => stagesMs)));
  return {
    totalMs: spreadOf(times.map(({ totalMs }) => totalMs)).median,
    stagesMs: Object.fromEntries(stages.map(([stage, { median }]) => [stage, median])),
  };
}
