import { dirname } from 'node:path';
import { removeLeftovers } from './atomic-file.ts';
import { framesOf, type Run } from './frame-plan.ts';
import { existingFrames, framePath, framePaths, isSequence } from './sequence.ts';
import { isFinishedFrame } from './stamp.ts';

interface ResumeRequest {
  readonly output: string;
  readonly overwrite: boolean;
  readonly onNote: (message: string) => void;
  readonly onWarning: (message: string) => void;
}

/** The frames of `range` that an earlier run with the same `stamp` finished. One image has no stamp. */
export async function finishedFrames(request: ResumeRequest, range: Run, stamp?: string): Promise<number[]> {
  const { output, overwrite, onNote, onWarning } = request;
  removeLeftovers(dirname(output), isSequence(output) ? framePaths(output, framesOf([range])) : [output]);
  if (stamp === undefined) return [];
  const existing = (await existingFrames(output)).map((frame) => ({
    frame,
    isInRange: frame >= range.first && frame <= range.last,
    isFinished: isFinishedFrame(framePath(output, frame), stamp),
  }));
  const those = (isInRange: boolean, isFinished: boolean): number[] =>
    existing.flatMap((each) => (each.isInRange === isInRange && each.isFinished === isFinished ? each.frame : []));
  const named = ([first, ...others]: number[]): string =>
    `${framePath(output, first)}${others.length > 0 ? ` and ${others.length} more` : ''}`;

  const [finished, replaced, strays] = [overwrite ? [] : those(true, true), those(true, false), those(false, false)];
  if (finished.length > 0) onNote(`Keeping what is finished: ${named(finished)}. --overwrite renders all again.`);
  if (replaced.length > 0) onNote(`Replacing what is damaged or has other settings: ${named(replaced)}.`);
  if (strays.length > 0) {
    onWarning(`Outside this range, the sequence has frames that are damaged or have other settings: ${named(strays)}.`);
  }
  return finished;
}
