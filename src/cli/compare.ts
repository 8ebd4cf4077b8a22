import type { Command } from 'commander';
import type { Scores } from '../metrics/scorer.ts';
import { type Comparison, compareFiles } from '../node/compare-files.ts';
import { printResult, say, showProgress } from './messages.ts';
import { numberFrom } from './parse.ts';

interface CompareFlags {
  readonly secondReference?: string;
  readonly errorMap?: string;
  readonly exposure: number;
  readonly flip: boolean;
  readonly json?: boolean;
}

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('score an image or a sequence against a reference: psnr, tpsnr, relMse and flip')
    .argument('<test>', 'an .exr, .pfm, .hdr or .png file; a run of # names a sequence')
    .argument('<reference>', 'the same, as it should be')
    .option('--second-reference <file>', "an independent reference, to cancel the references' own noise")
    .option('--exposure <ev>', 'scale linear images by 2 to this power first', numberFrom(-64, 64), 0)
    .option('--error-map <png>', "write each pixel's error as a heat map; a run of # writes every frame's")
    .option('--no-flip', 'leave out flip, which takes most of the time')
    .option('--json', 'print one JSON object')
    .action(async (test: string, reference: string, { json, exposure, ...flags }: CompareFlags) => {
      const comparison = await compareFiles(test, reference, {
        ...flags,
        exposureEv: exposure,
        onProgress: showProgress,
      });
      if (comparison.frames.some(({ psnr, tpsnr }, i) => psnr === null || (i > 0 && tpsnr === null))) {
        say("Some scores are missing: the references' noise swamps the error. Give them more samples.");
      }
      printResult(json ? comparison : table(comparison));
    });
}

function table({ frames, ...totals }: Comparison): string {
  const cells = ({ psnr, tpsnr, relMse, flip }: Scores): string[] =>
    [psnr?.toFixed(2), tpsnr?.toFixed(2), relMse?.toPrecision(4), flip?.toFixed(4)].map((cell) => cell ?? '-');
  const rows = [
    ['frame', 'psnr', 'tpsnr', 'relMse', 'flip'],
    ...(frames.length > 1 ? frames.map((scores) => [String(scores.frame), ...cells(scores)]) : []),
    ['mean', ...cells(totals)],
  ];
  return rows.map(([label, ...values]) => label.padEnd(6) + values.map((v) => v.padStart(12)).join('')).join('\n');
}
