import { mkdir } from 'node:fs/promises';
import { parse } from 'node:path';
import { SteadylightError } from '../error.ts';
import { Resources } from '../gpu/resources.ts';
import { createNodeDevice } from '../node/device.ts';
import { loadEnvironment } from '../node/environment-file.ts';
import { fileError } from '../node/file-error.ts';
import { GpuErrors } from '../node/gpu-errors.ts';
import { loadNamedScene } from '../node/named-scene.ts';
import { checkInteger, withDefaults } from '../options.ts';
import { checkSettings } from '../pipeline/settings.ts';
import { Dice } from '../scene/builtin/dice.ts';
import { randomScene } from '../scene/builtin/random.ts';
import { studioEnvironment } from '../scene/builtin/studio.ts';
import type { Environment, Scene, TaskOptions } from '../scene/scene.ts';
import { Tracer } from '../tracer/tracer.ts';
import { ClipRenderer, type ClipShape } from './clip-renderer.ts';
import { findTake } from './find-take.ts';
import { type Clip, writeShard } from './shard.ts';
import { missingShards, planShards, type ShardPlan } from './shard-plan.ts';

export interface DatasetOptions extends ClipShape {
  /** A folder. It is made if need be; shards that it already holds are kept, so running again resumes. */
  readonly output: string;
  /** Paths of .glb or .gltf files, or built-in scenes' names. */
  readonly scenes: readonly string[];
  /** How many scenes to generate beside those. */
  readonly randomScenes: number;
  /** As `loadEnvironment` takes them. Scenes with no environment of their own draw from these, else get the studio. */
  readonly environments: readonly string[];
  /** For each scene. */
  readonly clips: number;
  /** Runs with different seeds give different clips and file names, so they can fill one folder side by side. */
  readonly seed: number;
  readonly onProgress: TaskOptions['onProgress'];
}

export const DEFAULT_DATASET_OPTIONS: DatasetOptions = {
  output: 'dataset',
  scenes: [],
  randomScenes: 0,
  environments: [],
  clips: 16,
  side: 192,
  frames: 10,
  referenceSpp: 512,
  bounces: 6,
  seed: 0,
  onProgress: undefined,
};

interface Source {
  readonly name: string;
  /** Generated scenes have few clips each, and share one set of shaders. */
  readonly specialised: boolean;
  readonly load: () => Promise<Scene>;
}

/** Renders training clips into shards, and gives the paths of them all. */
export async function renderDataset(given: Partial<DatasetOptions>): Promise<string[]> {
  const options = checkedOptions(given);
  const sources = sourcesOf(options);
  const environments = await Promise.all(options.environments.map(loadEnvironment));
  await mkdir(options.output, { recursive: true }).catch((error: unknown) => {
    throw fileError('create', options.output, error);
  });
  const device = await createNodeDevice();
  try {
    const errors = new GpuErrors(device);
    const paths: string[] = [];
    for (const [index, source] of sources.entries()) {
      const shards = planShards(source.name, index, options);
      paths.push(...shards.map(({ path }) => path));
      const missing = await missingShards(shards, options);
      if (missing.length === 0) continue;
      const resources = new Resources(device);
      const renderClips = await errors.during(() => prepareScene(resources, source, environments, options));
      for (const shard of missing) {
        const { path, first, metadata } = shard;
        options.onProgress?.({
          step: `Clips of ${source.name}`,
          fraction: (index + first / options.clips) / sources.length,
        });
        const dice = new Dice(
          [...parse(path).name].reduce((hash, letter) => Math.imul(hash, 65599) + letter.charCodeAt(0), 0),
        );
        await writeShard(path, metadata, await errors.during(() => renderClips(shard, dice)));
      }
      resources.dispose();
    }
    options.onProgress?.({ step: 'Clips', fraction: 1 });
    return paths;
  } finally {
    device.destroy();
  }
}

function checkedOptions(given: Partial<DatasetOptions>): DatasetOptions {
  const options = withDefaults(DEFAULT_DATASET_OPTIONS, given);
  checkSettings({ spp: options.referenceSpp, bounces: options.bounces });
  checkInteger('referenceSpp', options.referenceSpp, 1, 4096);
  checkInteger('randomScenes', options.randomScenes, 0, 10_000);
  checkInteger('clips', options.clips, 1, 100_000);
  checkInteger('frames', options.frames, 3, 64);
  checkInteger('seed', options.seed, 0, 400_000);
  checkInteger('side', options.side, 32, 512);
  if (options.side % 32 !== 0)
    throw new SteadylightError('bad-option', `side is ${options.side}. Give a multiple of 32.`);
  return options;
}

function sourcesOf({ scenes, randomScenes, seed }: DatasetOptions): Source[] {
  const sources = [
    ...scenes.map((scene) => ({ name: parse(scene).name, specialised: true, load: () => loadNamedScene(scene) })),
    ...Array.from({ length: randomScenes }, (_, i) => seed * 10_000 + i).map((sceneSeed) => ({
      name: `random-${sceneSeed}`,
      specialised: false,
      load: async () => randomScene(sceneSeed),
    })),
  ];
  if (sources.length === 0)
    throw new SteadylightError('bad-option', 'There is nothing to render. Name scenes, or ask for random ones.');
  const twin = sources.find(({ name }, index) => sources.findIndex((other) => other.name === name) < index);
  if (twin)
    throw new SteadylightError(
      'bad-option',
      `Two scenes are named "${twin.name}", as their shards would be. Rename one.`,
    );
  return sources;
}

async function prepareScene(
  resources: Resources,
  source: Source,
  given: readonly Environment[],
  shape: ClipShape,
): Promise<(shard: ShardPlan, dice: Dice) => Promise<Clip[]>> {
  const scene = await source.load();
  const environments = scene.environment ? [scene.environment] : given.length > 0 ? given : [studioEnvironment()];
  const { specialised } = source;
  const tracer = await Tracer.create(resources, scene, { environment: environments[0], editable: false, specialised });
  const renderer = await ClipRenderer.create(resources, tracer, shape);
  const location = { tracer, renderer, environments, side: shape.side };
  return async ({ count, metadata: { continuous, outside } }, dice) => {
    const length = continuous ? count : 1;
    const clips: Promise<Clip>[] = [];
    while (clips.length < count) {
      const { script, exposure } = await findTake(location, length, outside, dice);
      for (let clip = 0; clip < length; clip++) clips.push(renderer.render(script, clip, exposure));
    }
    return Promise.all(clips);
  };
}
