import { DEVICE_TIERS } from '../../gpu/device.ts';
import type { FrameJob } from './frame-trials.ts';
import type { LoadingJob } from './loading-trials.ts';
import type { NetworkJob } from './network-trials.ts';
import { type SceneChoice, type Section, type SpeedOptions, sceneName } from './options.ts';
import type { FrameCase } from './report.ts';
import type { TracerJob } from './tracer-trials.ts';

/** What one process measures. Both sides of a comparison are always in one job. */
export type Job = FrameJob | NetworkJob | TracerJob | LoadingJob | { readonly kind: 'limits' | 'startup' };

export function planJobs(options: SpeedOptions): Job[] {
  const { scenes, models, size, bounces, focus } = options;
  const base: FrameCase = { size, method: 'neural', model: models[0], sampling: 'adaptive', bounces: bounces[0] };
  const frames = (
    section: FrameJob['section'],
    changes: Partial<FrameCase>[],
    scene: SceneChoice = scenes[0],
  ): FrameJob => ({
    kind: 'frames',
    section,
    scene,
    cases: changes.map((change) => ({ ...base, ...change })),
  });
  const focused = scenes.filter((scene) => !focus || focus.includes(sceneName(scene)));
  const wholeFrames = options.frameSizes.flatMap((size) => bounces.map((bounces) => ({ size, bounces })));
  const jobs: Record<Section, Job[]> = {
    limits: [{ kind: 'limits' }],
    presets: models.map((model) =>
      frames(
        'presets',
        DEVICE_TIERS.map((tier) => ({ model, tier })),
      ),
    ),
    networks: models.map((model) => ({ kind: 'networks', model })),
    tracers: focused.map((scene) => ({ kind: 'tracers', scene })),
    frames: scenes.map((scene) => frames('frames', wholeFrames, scene)),
    methods: [
      frames('methods', [
        {},
        ...(['neural', 'svgf', 'taa'] as const).map((method) => ({ method, sampling: 'uniform' as const })),
      ]),
    ],
    sizes: [
      frames(
        'sizes',
        options.scalingSizes.map((size) => ({ size })),
      ),
    ],
    minimal: [
      frames('minimal', [
        ...models.map((model) => ({ model })),
        ...options.scalingSizes.slice(-1).map((size) => ({ size })),
        ...(['svgf', 'taa'] as const).map((method) => ({ method, sampling: 'uniform' as const })),
      ]),
    ],
    startup: [{ kind: 'startup' }],
    loading: [...focused, ...options.triangles].map((scene) => ({ kind: 'loading', scene })),
  };
  return options.sections.flatMap((section) => jobs[section]);
}

export function jobName(job: Job): string {
  const section = job.kind === 'frames' ? job.section : job.kind;
  if (job.kind === 'networks') return `${section}: ${job.model}`;
  if (job.kind === 'frames' && job.section === 'presets') return `${section}: ${job.cases[0].model}`;
  if (!('scene' in job)) return section;
  return `${section}: ${typeof job.scene === 'number' ? `${job.scene} triangles` : sceneName(job.scene)}`;
}
