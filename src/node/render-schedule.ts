import type { RenderSettings } from '../pipeline/settings.ts';
import { sameCamera } from '../scene/camera.ts';
import { poseScene, samePose } from '../scene/pose.ts';
import type { Camera, Environment, Scene } from '../scene/scene.ts';
import { frameCount, planRuns } from './frame-plan.ts';
import { isPngPath } from './image-file.ts';
import { readModelFile } from './model-folder.ts';
import { readPackageJson } from './package-path.ts';
import type { FrameSchedule } from './render-files.ts';
import type { RenderJob } from './render-job.ts';
import { finishedFrames } from './resume.ts';
import { isSequence } from './sequence.ts';
import { stampOf } from './stamp.ts';

/** What a job's names and paths have been turned into. */
interface LoadedJob {
  readonly settings: Pick<RenderSettings, 'method'>;
  readonly scene: Scene;
  readonly environment: Environment;
  readonly cameraAt: (frame: number) => Camera;
}

/** Decides which frames to render, and which of them to write. */
export async function scheduleFrames(
  job: RenderJob,
  loaded: LoadedJob,
): Promise<FrameSchedule & { keptFrames: number; warmUpFrames: number }> {
  const { output, display, start, frames, path, onProgress } = job;
  const { scene, cameraAt } = loaded;
  const last = start + frames - 1;
  const stamp = isSequence(output) ? await stampOfJob(job, loaded) : undefined;
  const finished = await finishedFrames(job, { first: start, last }, stamp);
  const kept = new Set(finished);
  const momentOf = (frame: number): { animation?: string; time: number } => ({
    animation: path.animation,
    time: frame / path.fps,
  });
  const runs = planRuns({
    ...{ start, frames, finished },
    warmUp: job.warmUp === 'auto' && !isSequence(output) ? 0 : job.warmUp,
    remembersMotion:
      loaded.settings.method !== 'accumulate' || isPngPath(output) || (job.settings.renderScale ?? 1) < 1,
    isStill: (frame) =>
      sameCamera(cameraAt(frame - 1), cameraAt(frame)) &&
      samePose(poseScene(scene, momentOf(frame - 1)), poseScene(scene, momentOf(frame))),
  });
  const isWanted = (frame: number): boolean => frame >= start && !kept.has(frame);
  return {
    ...{ output, display, runs, stamp, onProgress },
    isWritten: (frame) => (isSequence(output) ? isWanted(frame) : frame === last),
    requestOf: (frame) => ({ camera: cameraAt(frame), ...momentOf(frame) }),
    stepOf: (frame) => (isWanted(frame) ? `Frame ${frame - start + 1} of ${frames}` : 'Warming up'),
    keptFrames: kept.size,
    warmUpFrames: frameCount(runs) - (frames - kept.size),
  };
}

/** Of contents, not paths, and without the range or the GPU: the parts of a shot agree on any machine. */
async function stampOfJob(job: RenderJob, { settings, scene, environment }: LoadedJob): Promise<string> {
  const networks = settings.method === 'neural' ? (['sampler.onnx', 'denoiser.onnx'] as const) : [];
  return stampOf({
    version: readPackageJson().version,
    scene: { ...scene, name: undefined, warnings: undefined, environment },
    networks: await Promise.all(networks.map((file) => readModelFile(job.model, file))),
    display: isPngPath(job.output) ? job.display : undefined,
    ...{ settings: job.settings, backend: job.backend, path: job.path, warmUp: job.warmUp },
  });
}
