import type { Command } from 'commander';
import { type DatasetOptions, DEFAULT_DATASET_OPTIONS, renderDataset } from '../dataset/render-dataset.ts';
import { printResult, say, showProgress } from './messages.ts';
import { parseNumber } from './parse.ts';

interface DatasetFlags
  extends Pick<DatasetOptions, 'output' | 'clips' | 'frames' | 'referenceSpp' | 'bounces' | 'seed'> {
  readonly random: number;
  readonly env?: string[];
  readonly size: number;
  readonly json?: boolean;
}

export function addDatasetCommand(program: Command): void {
  const defaults = DEFAULT_DATASET_OPTIONS;
  const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];
  program
    .command('dataset')
    .description('render training clips')
    .argument('[scene...]', '.glb or .gltf files, or names of built-in scenes')
    .option('-o, --output <folder>', 'shards already in it are kept, so running again resumes', defaults.output)
    .option('--random <n>', 'how many scenes to generate beside those named', parseNumber, defaults.randomScenes)
    .option('--env <light>', 'a panorama, R,G,B or none; repeat it to draw from several (default: a studio)', collect)
    .option('--clips <n>', 'for each scene', parseNumber, defaults.clips)
    .option('--size <n>', "a clip's width and height, a multiple of 32", parseNumber, defaults.side)
    .option('--frames <n>', 'in each clip', parseNumber, defaults.frames)
    .option('--reference-spp <n>', 'samples a pixel in the references', parseNumber, defaults.referenceSpp)
    .option('--bounces <n>', 'most scattering events on a path', parseNumber, defaults.bounces)
    .option('--seed <n>', 'runs with different seeds can fill one folder side by side', parseNumber, defaults.seed)
    .option('--json', "print one JSON object with the shards' paths")
    .action(async (scenes: string[], { random, env, size, json, ...flags }: DatasetFlags) => {
      const renamed = { randomScenes: random, environments: env, side: size };
      const files = await renderDataset({ ...flags, ...renamed, scenes, onProgress: showProgress });
      if (json) printResult({ files });
      else say(`${flags.output} holds this run's ${files.length === 1 ? 'shard' : `${files.length} shards`}.`);
    });
}
