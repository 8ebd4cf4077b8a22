import type { Command } from 'commander';
import { DEFAULT_DISPLAY_OPTIONS, TONE_MAPS } from '../display/display-options.ts';
import type { DenoiseJob } from '../node/denoise/denoise-files.ts';
import type { PassChoices } from '../node/denoise/passes.ts';
import { MAX_SPP, TIERS } from '../pipeline/shared-settings.ts';
import { describeWritten, printResult, say, showProgress, warn } from './messages.ts';
import { choice, numberFrom, parsePair } from './parse.ts';

type JobFlags = Pick<DenoiseJob, 'output' | 'model' | 'tier' | 'spp' | 'motionScale' | 'motionUnits' | 'packedNormals'>;
type DenoiseFlags = JobFlags & PassChoices & DenoiseJob['tone'] & { readonly json?: boolean };

export function addDenoiseCommand(program: Command): void {
  program
    .command('denoise')
    .description("denoise another renderer's frame or sequence")
    .argument('<input>', 'an .exr, .pfm or .hdr file; a run of # names a sequence')
    .optionsGroup('Output:')
    .requiredOption('-o, --output <file>', '.exr keeps all other layers; .pfm and .png hold only the picture')
    .option('--exposure <ev>', 'for .png, in stops', numberFrom(-64, 64), 0)
    .addOption(choice('--tone-map <name>', 'for .png', TONE_MAPS, DEFAULT_DISPLAY_OPTIONS.toneMap))
    .option('--json', 'print one JSON object with the files, the passes used and timings')
    .optionsGroup("Passes (Blender's and Mitsuba's are found by name):")
    .option('--color <pass>', 'the picture: a layer, or channels with commas between them')
    .option('--albedo <pass>', 'a layer, channels, a file, FILE:LAYER, or none')
    .option('--normal <pass>', 'the same; in any space')
    .option('--depth <pass>', 'the same')
    .option('--motion <pass>', 'the same; without it, frames are denoised one by one')
    .option('--motion-scale <x,y>', 'makes motion current minus previous position, y down (default: 1,1)', parsePair)
    .addOption(choice('--motion-units <name>', 'of the motion', ['pixels', 'uv'], 'pixels'))
    .option('--packed-normals', 'normals are stored from 0 to 1', false)
    .optionsGroup('Method:')
    .option('--spp <n>', 'samples a pixel in the input (default: what Cycles wrote, else 4)', numberFrom(1, MAX_SPP))
    .option('--model <name>', "fast, small, large or a model's folder", 'fast')
    .addOption(choice('--tier <name>', "the network's arithmetic", TIERS, 'auto'))
    .action(async (input: string, flags: DenoiseFlags) => {
      const { json, exposure, toneMap, color, albedo, normal, depth, motion, ...rest } = flags;
      const { denoiseFiles } = await import('../node/denoise/denoise-files.ts');
      const summary = await denoiseFiles({
        ...{ ...rest, input, tone: { exposure, toneMap }, passes: { color, albedo, normal, depth, motion } },
        ...{ onProgress: showProgress, onNote: say, onWarning: warn },
      });
      if (json) printResult(summary);
      else say(describeWritten(summary.files, summary.timings.totalMs, summary.adapter));
    });
}
