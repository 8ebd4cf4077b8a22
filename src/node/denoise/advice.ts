// What the user is told about the passes.
import type { InputProblem } from '../../reconstruct/host/input-problems.ts';
import { GUIDES, type Guide } from './pass-names.ts';
import type { Passes } from './passes.ts';

const WITHOUT: Readonly<Record<Guide, string>> = {
  albedo: 'Without albedo, textures are blurred with the noise. Add the pass, or name it with --albedo.',
  normal: 'Without normals, creases and bumps are softer. Add the pass, or name it with --normal.',
  depth: 'Without depth, outlines are softer and moving ones may trail. Add the pass, or name it with --depth.',
  motion:
    'Without motion, the sequence is denoised frame by frame and may flicker. Add the pass, or name it with --motion.',
};

export function missingGuideWarnings(passes: Passes, frameCount: number): string[] {
  return GUIDES.filter((guide) => !passes[guide] && (guide !== 'motion' || frameCount > 1)).map(
    (guide) => WITHOUT[guide],
  );
}

/** The denoiser's findings in the command line's terms. Its others assume a live tracer, or a known camera. */
export function problemWarning({ kind, message }: InputProblem): string | undefined {
  if (kind === 'depth' || kind === 'albedo') return message;
  if (kind !== 'motion') return undefined;
  return message
    .replace(/motionScale: \[(.*?), (.*?)\]/, '--motion-scale $1,$2')
    .replace(/motionUnits: '(\w+)'/, '--motion-units $1');
}
