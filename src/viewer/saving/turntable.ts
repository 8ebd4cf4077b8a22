import {
  BufferTarget,
  getFirstEncodableVideoCodec,
  Mp4OutputFormat,
  Output,
  VideoSample,
  VideoSampleSource,
} from 'mediabunny';
import { SteadylightError } from '../../error.ts';
import { formatSize, type Size } from '../../image/image.ts';
import type { TaskOptions } from '../../scene/scene.ts';
import type { Session } from '../session.ts';

const FRAMES_A_SECOND = 30;
/** About 16 Mbit/s at 1920x1080. */
const BITS_A_PIXEL = 0.25;
const LEAST_BITS_A_SECOND = 1e6;
/** The frames before the first are rendered and left out, so that the loop does not begin with an empty history. */
const WARM_UP_FRAMES = 8;

/** Renders every frame of the turntable at full scale, however long each takes, and gives an MP4 that loops. */
export async function recordTurntable(session: Session, { signal, onProgress }: Required<TaskOptions>): Promise<Blob> {
  const { gpu, main, director } = session;
  const { options } = session.wishes;
  const size = evenSize(main.renderer.settings.size);
  const source = await videoSource(size);
  const output = new Output({ format: new Mp4OutputFormat({ fastStart: 'in-memory' }), target: new BufferTarget() });
  output.addVideoTrack(source, { frameRate: FRAMES_A_SECOND });
  const frames = Math.round(options.turnSeconds * FRAMES_A_SECOND);
  const display = main.displayFor(options);
  const layout = { format: 'RGBX', codedWidth: size.width, codedHeight: size.height } as const;
  // Video has no transparency.
  const settings = { size, renderScale: 1, frameBudgetMs: 0, background: 'environment' } as const;
  const view = await gpu.settingUp(() => main.renderer.createView(settings));
  try {
    await output.start();
    for (let frame = -WARM_UP_FRAMES; frame < frames; frame++) {
      signal.throwIfAborted();
      const seconds = frame / FRAMES_A_SECOND;
      await view.renderAsync(director.turntableShot(options, size.width / size.height, seconds));
      if (frame < 0) continue;
      onProgress({ step: `Recording frame ${frame + 1} of ${frames}`, fraction: (frame + 1) / frames });
      view.present(gpu.nextTarget('main', size), display);
      // Browsers differ in what a capture of a WebGPU canvas holds, and when.
      const { data } = await view.readDisplayImage(display);
      const sample = new VideoSample(data, { ...layout, timestamp: seconds, duration: 1 / FRAMES_A_SECOND });
      await source.add(sample).finally(() => sample.close());
    }
    await output.finalize();
    return new Blob([output.target.buffer as ArrayBuffer], { type: 'video/mp4' });
  } catch (error) {
    await output.cancel();
    throw error;
  } finally {
    view.dispose();
  }
}

/** Encoders keep colour for 2x2 pixels. */
function evenSize({ width, height }: Size): Size {
  return { width: Math.max(2, width & ~1), height: Math.max(2, height & ~1) };
}

async function videoSource(size: Size): Promise<VideoSampleSource> {
  const bitrate = Math.ceil(Math.max(LEAST_BITS_A_SECOND, BITS_A_PIXEL * size.width * size.height * FRAMES_A_SECOND));
  const codec = await getFirstEncodableVideoCodec(['avc', 'vp9', 'av1'], { ...size, bitrate });
  if (codec) return new VideoSampleSource({ codec, bitrate });
  const problem = `This browser cannot encode H.264, VP9 or AV1 video at ${formatSize(size)}`;
  throw new SteadylightError('unsupported', `${problem}. Choose a smaller image size, or use "steadylight render".`);
}
