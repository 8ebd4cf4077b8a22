import { join } from 'node:path';
import type { FloatImage } from '../../image/image.ts';
import { meanLuminance } from '../../image/luminance.ts';
import { writeImageFile } from '../../node/image-file.ts';
import type { Renderer } from '../../pipeline/renderer.ts';
import { defaultViewpoint } from '../../scene/camera.ts';
import { poseScene } from '../../scene/pose.ts';
import type { Camera } from '../../scene/scene.ts';
import type { Workload } from './clock.ts';
import { loadLitScene, stageScene } from './lit-scene.ts';
import type { SceneChoice } from './options.ts';
import { finiteImage, toPicture } from './picture.ts';
import type { TracerRow } from './report.ts';
import type { Bench, Trial } from './trial.ts';

export interface TracerJob {
  readonly kind: 'tracers';
  readonly scene: SceneChoice;
}

/** A tracer that accumulates a still picture. `completed` counts the paths that have ended. */
export interface Contender extends Required<Pick<Workload, 'step' | 'completed'>> {
  readImage(): Promise<FloatImage>;
}

/** Our tracer and three-gpu-pathtracer's, on one scene, camera, environment and number of bounces. */
export async function tracerTrials({ device, options }: Bench, job: TracerJob): Promise<Trial[]> {
  const lit = await loadLitScene(job.scene);
  const { size, pictures } = options;
  const [bounces] = options.bounces;
  const { camera } = defaultViewpoint(lit.scene, poseScene(lit.scene), size.width / size.height);
  const [renderer, peers] = await Promise.all([
    stageScene(device, lit).then((staged) => staged.createView({ size, bounces })),
    options.peers.includes('three')
      ? import('./three-tracer.ts').then(({ threeTracers }) => threeTracers(device, lit, { camera, size, bounces }))
      : {},
  ]);

  // Ours comes first and sets the exposure of all the pictures, so that a difference in brightness shows.
  let ourLuminance: number | undefined;
  const trial = (tracer: TracerRow['tracer'], variant: string, contender: Contender): Trial => ({
    name: `${tracer} (${variant}) on ${lit.name}`,
    async run(clock) {
      const { wallMs, cpuMs, perSecond } = await clock.timeQueues(contender);
      if (clock.isRehearsal) return {};
      if (perSecond.min === 0) throw new Error('It completed no path in one of the timed queues.');
      const image = finiteImage(await contender.readImage());
      const luminance = meanLuminance(image);
      ourLuminance ??= luminance;
      const file = `${lit.name}-${tracer}-${variant.replace(/\W+/g, '-').toLowerCase()}.png`;
      if (pictures !== undefined) await writeImageFile(join(pictures, file), toPicture(image, ourLuminance));
      const measured = { pathsPerSecond: perSecond, cpuShare: cpuMs.median / wallMs.median, meanLuminance: luminance };
      return { tracers: [{ scene: lit.name, tracer, variant, size, bounces, ...measured }] };
    },
  });
  return [
    trial('steadylight', 'accumulate', ours(renderer, camera)),
    ...Object.entries<Contender>(peers).map(([variant, contender]) =>
      trial('three-gpu-pathtracer', variant, contender),
    ),
  ];
}

/** Whole frames, so the time includes the guide pass, which the peer has no need of. */
function ours(renderer: Renderer, camera: Camera): Contender {
  return {
    step: () => renderer.render({ camera }),
    completed: () => renderer.readTracedPaths(),
    readImage: () => renderer.readImage(),
  };
}
