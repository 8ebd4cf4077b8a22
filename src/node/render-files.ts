import type { DisplayOptions } from '../display/display-options.ts';
import type { StageTimes } from '../gpu/timer.ts';
import type { ByteImage, FloatImage } from '../image/image.ts';
import { spreadOf, spreadsOf } from '../metrics/spread.ts';
import type { Renderer, RenderRequest } from '../pipeline/renderer.ts';
import { GpuErrors } from './gpu-errors.ts';
import { isPngPath, writeImageFile } from './image-file.ts';
import { framePath, isSequence } from './sequence.ts';

export interface FrameRange {
  /** With a run of #, every frame is written; without, the last. */
  readonly output: string;
  readonly start: number;
  readonly frames: number;
  /** For PNG output. */
  readonly display: Pick<DisplayOptions, 'view' | 'exposure' | 'toneMap'>;
}

export interface RenderedFrames {
  readonly files: readonly string[];
  /** The `performance.now()` at which the GPU finished the first frame. */
  readonly firstImageAt: number;
  /** Medians over the frames. Undefined on a device without timestamps. */
  readonly gpuTimes: StageTimes | undefined;
}

/** One frame runs while the next is recorded. More would only hold memory and delay the news of a failure. */
const MAX_FRAMES_ON_GPU = 2;
/** PNG files are compressed side by side, on Node's four worker threads. */
const MAX_FRAMES_BEING_WRITTEN = 4;

/** Renders the frames in order and writes them meanwhile. A frame is written only once it is known to be sound. */
export async function renderFiles(
  device: GPUDevice,
  renderer: Renderer,
  { output, start, frames, display }: FrameRange,
  requestOf: (frame: number) => RenderRequest,
  onFrame?: (done: number) => void,
): Promise<RenderedFrames> {
  const errors = new GpuErrors(device);
  const read = (): Promise<FloatImage | ByteImage> =>
    isPngPath(output) ? renderer.readDisplayImage(display) : renderer.readImage();
  const isWritten = (frame: number): boolean => isSequence(output) || frame === start + frames - 1;
  const times: StageTimes[] = [];
  // A library submits a frame in parts, and one frame's parts cannot be watched while another's are.
  const isWhole = renderer.settings.backend === 'wgsl';
  const framesOnGpu = isWhole ? MAX_FRAMES_ON_GPU : 1;
  const submit = (frame: number): Promise<FloatImage | ByteImage | undefined> =>
    errors[isWhole ? 'submitting' : 'during'](async () => {
      const request = { ...requestOf(frame), number: frame };
      const report = isWhole ? renderer.render(request) : await renderer.renderAsync(request);
      // Reading the first frame too refuses a view that the method lacks before the others are rendered.
      const isRead = isWritten(frame) || (frame === start && display.view !== 'image');
      const [image, measured] = await Promise.all([isRead ? read() : device.queue.onSubmittedWorkDone(), report.times]);
      if (measured) times.push(measured);
      return isWritten(frame) ? image : undefined;
    });

  const onGpu: ReturnType<typeof submit>[] = [];
  const writes: Promise<void>[] = [];
  const files: string[] = [];
  let firstImageAt = 0;
  try {
    for (let done = 0; done < frames; done++) {
      while (onGpu.length < Math.min(framesOnGpu, frames - done)) {
        onGpu.push(awaitedLater(submit(start + done + onGpu.length)));
      }
      const image = await onGpu.shift();
      firstImageAt ||= performance.now();
      onFrame?.(done + 1);
      if (!image) continue;
      const path = framePath(output, start + done);
      files.push(path);
      writes.push(awaitedLater(writeImageFile(path, image)));
      if (writes.length === MAX_FRAMES_BEING_WRITTEN) await writes.shift();
    }
    await Promise.all(writes);
  } finally {
    // After a failure, the frames that were finished are still kept.
    await Promise.allSettled(writes);
  }
  return { files, firstImageAt, gpuTimes: medianTimes(times) };
}

/** Keeps a rejection from counting as unhandled until its turn comes. */
function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

function medianTimes(times: readonly StageTimes[]): StageTimes | undefined {
  if (times.length === 0) return undefined;
  const stages = Object.entries(spreadsOf(times.map(({ stagesMs }) => stagesMs)));
  return {
    totalMs: spreadOf(times.map(({ totalMs }) => totalMs)).median,
    stagesMs: Object.fromEntries(stages.map(([stage, { median }]) => [stage, median])),
  };
}
