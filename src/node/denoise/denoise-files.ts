import { adapterName, type Tier } from '../../gpu/device.ts';
import type { ExrWindow } from '../../image/exr/header.ts';
import type { DenoiserOptions } from '../../pipeline/denoiser.ts';
import type { DenoiserSettings } from '../../pipeline/denoiser-settings.ts';
import { awaitedLater } from '../../promises.ts';
import { writeFileAtomically } from '../atomic-file.ts';
import { createNodeDevice } from '../device.ts';
import { GpuErrors } from '../gpu-errors.ts';
import { outputFormatOf, writeImageFile } from '../image-file.ts';
import { type ImagePool, withImagePool } from '../image-pool.ts';
import { inFlight } from '../in-flight.ts';
import { loadModelFolder } from '../model-folder.ts';
import { frameProgress, type Progress } from '../progress.ts';
import { framePath } from '../sequence.ts';
import { release } from '../worker-pool.ts';
import { missingGuideWarnings, problemWarning } from './advice.ts';
import { FileDenoiser } from './file-denoiser.ts';
import { type FrameInput, type NoisyFrame, readFrame } from './frame-reader.ts';
import { type DenoisedFrame, layeredFile, plainPicture } from './frame-writer.ts';
import { isNamed, type Role } from './pass-names.ts';
import { type Passes, passLabels } from './passes.ts';
import { canvasOf, checkedAgainst, checkedFrames, passesAt } from './sequence-checks.ts';
import { createToneMapper, type Tone } from './tone-mapper.ts';

/** Denoising from files to files, as the command line describes it. */
export interface DenoiseJob extends FrameInput, Pick<DenoiserSettings, 'tier' | 'motionUnits'> {
  readonly output: string;
  /** A shipped model's name or a folder. */
  readonly model: string;
  /** By default, what the file says or its renderer does. */
  readonly spp?: number;
  readonly motionScale?: DenoiserSettings['motionScale'];
  /** For PNG output. */
  readonly tone: Tone;
  readonly onProgress: (progress: Progress) => void;
  readonly onNote: (message: string) => void;
  readonly onWarning: (message: string) => void;
}

export interface DenoiseSummary {
  readonly files: readonly string[];
  /** Where each came from, or null. */
  readonly passes: Readonly<Record<Role, string | null>>;
  /** Whether frames drew on earlier ones. */
  readonly temporal: boolean;
  readonly adapter: string;
  readonly tier: Tier;
  readonly gpuBytes: number;
  readonly peakMemoryBytes: number;
  /** From the start of the process. */
  readonly timings: { readonly loadMs: number; readonly firstImageMs: number; readonly totalMs: number };
}

/** Frames in each stage at once. Each is shared among all cores, so two keep them busy and bound the memory. */
const FRAMES_A_STAGE = 2;
/** Some wait for the disk while others are encoded. */
const FRAMES_BEING_WRITTEN = 4;
/** Blender's vectors lead to the previous position, with y up. */
const BLENDER_MOTION_SCALE = [-1, 1] as const;

/** Checks the quick things first. Then it decodes, denoises and encodes, each a few frames ahead of the next. */
export async function denoiseFiles(job: DenoiseJob): Promise<DenoiseSummary> {
  const frames = await checkedFrames(job, job.output);
  const first = passesAt(job.input, frames[0], job.passes);
  const canvas = canvasOf(job, frames, first);
  const model = await loadModelFolder(job.model);
  const labels = passLabels(first);
  const used = Object.entries(labels).flatMap(([role, label]) => (label ? `${role} from ${label}` : []));
  job.onNote(`Reading ${used.join(', ')}.`);
  missingGuideWarnings(first, frames.length).forEach(job.onWarning);

  return withImagePool(async (pool) => {
    const keepsLayers = outputFormatOf(job.output) === 'exr';
    const read = async (frame: number): Promise<NoisyFrame> =>
      checkedAgainst(first, await readFrame(pool, job, frame, keepsLayers));
    // The threads start and decode while the GPU compiles.
    const early = frames.slice(0, FRAMES_A_STAGE).map((frame) => awaitedLater(read(frame)));
    const noisy = inFlight(frames, FRAMES_A_STAGE, (frame) => early.shift() ?? read(frame));
    const device = await createNodeDevice();
    try {
      const errors = new GpuErrors(device);
      const [gpu, write] = await errors.during(() =>
        Promise.all([
          FileDenoiser.create(canvas, { ...denoiserOptions(job, first, canvas), device, model }),
          frameWriter(job, pool, device, errors),
        ]),
      );
      const timings = { loadMs: performance.now(), firstImageMs: 0 };
      const files: string[] = [];
      const denoised = inFlight(noisy, FRAMES_A_STAGE, (frame) => errors.submitting(() => gpu.denoise(frame, job.spp)));
      const advance = frameProgress(frames.length, job.onProgress);
      for await (const path of inFlight(denoised, FRAMES_BEING_WRITTEN, write)) {
        files.push(path);
        timings.firstImageMs ||= performance.now();
        advance(`Frame ${files.length} of ${frames.length}`);
      }
      await gpu.denoiser.readProblems();
      const { tier, gpuBytes } = gpu.denoiser;
      return {
        ...{ files, passes: labels, temporal: frames.length > 1 && first.motion !== undefined },
        ...{ adapter: adapterName(device), tier, gpuBytes, peakMemoryBytes: 1024 * process.resourceUsage().maxRSS },
        timings: { ...timings, totalMs: performance.now() },
      };
    } finally {
      device.destroy();
    }
  });
}

function denoiserOptions(job: DenoiseJob, { motion, target }: Passes, canvas: ExrWindow): Partial<DenoiserOptions> {
  const isBlenders = motion && isNamed(motion.layer, 'vector') && motion.layer.channels.has('w');
  const [x, y] = job.motionScale ?? (isBlenders ? BLENDER_MOTION_SCALE : [1, 1]);
  // A file's UV spans its display window, and the denoiser's the canvas.
  const span = job.motionUnits === 'uv' ? target.layer.part.displayWindow : canvas;
  return {
    ...{ tier: job.tier, motionUnits: job.motionUnits, validate: true },
    motionScale: [(x * span.width) / canvas.width, (y * span.height) / canvas.height],
    onProblem: (problem) => {
      const warning = problemWarning(problem);
      if (warning) job.onWarning(warning);
    },
  };
}

/** Gives a function that writes a frame in the output's format, and gives its path. */
async function frameWriter(
  { output, tone }: DenoiseJob,
  pool: ImagePool,
  device: GPUDevice,
  errors: GpuErrors,
): Promise<(frame: DenoisedFrame) => Promise<string>> {
  const format = outputFormatOf(output);
  const toneMap = format === 'png' ? await createToneMapper(device, tone) : undefined;
  return async (frame) => {
    const path = framePath(output, frame.number);
    if (format === 'exr') {
      const pieces = await layeredFile(pool, frame);
      await writeFileAtomically(path, pieces);
      release(pieces);
    } else {
      const picture = await plainPicture(pool, frame);
      await writeImageFile(path, toneMap ? await errors.submitting(() => toneMap(picture)) : picture);
    }
    return path;
  };
}
