import { SteadylightError } from '../../error.ts';
import type { ExrWindow } from '../../image/exr/header.ts';
import { enclosing } from '../../image/exr/window.ts';
import { formatSize, sameSize } from '../../image/image.ts';
import { MAX_SIDE } from '../../pipeline/shared-settings.ts';
import { checkWritable } from '../atomic-file.ts';
import { outputFormatOf } from '../image-file.ts';
import { checkInputsSpared } from '../same-file.ts';
import { framePath, framePaths, isSequence, listFrames } from '../sequence.ts';
import type { FrameInput, NoisyFrame } from './frame-reader.ts';
import { FrameFiles } from './input-file.ts';
import type { Role } from './pass-names.ts';
import { findPasses, guideFiles, type PassChoices, type Passes, passLabels } from './passes.ts';

/** The frames' numbers, once every input is known to exist and no output to be one. */
export async function checkedFrames({ input, passes }: FrameInput, output: string): Promise<number[]> {
  outputFormatOf(output);
  if (isSequence(input) !== isSequence(output)) {
    const [many, one] = isSequence(input) ? [input, output] : [output, input];
    throw new SteadylightError('bad-option', `${many} is a sequence and ${one} is one image. Put a run of # in both.`);
  }
  const frames = isSequence(input) ? await listFrames(input) : [0];
  await checkWritable(framePath(output, frames[0]));
  const inputs = [input, ...guideFiles(passes)].flatMap((pattern) => [...framePaths(pattern, frames)]);
  checkInputsSpared('The output', framePaths(output, frames), inputs);
  return frames;
}

/** From the headers; the files are closed again. */
export function passesAt(input: string, frame: number, choices: PassChoices): Passes {
  const files = new FrameFiles();
  try {
    return findPasses(files, input, frame, choices);
  } finally {
    files.close();
  }
}

/** Renderers that crop each frame to its content give each another data window. Only OpenEXR has them. */
export function canvasOf(
  { input, passes: { color } }: FrameInput,
  frames: readonly number[],
  first: Passes,
): ExrWindow {
  const choices = { color, albedo: 'none', normal: 'none', depth: 'none', motion: 'none' };
  const windowAt = (frame: number): ExrWindow => {
    const { target } = passesAt(input, frame, choices);
    checkSameSize(first, target);
    return target.layer.part.dataWindow;
  };
  const later = 'shared' in first.target.file ? [] : frames.slice(1);
  const canvas = later.map(windowAt).reduce(enclosing, first.target.layer.part.dataWindow);
  if (Math.max(canvas.width, canvas.height) <= MAX_SIDE) return canvas;
  const found = `The pixels of ${input} span ${formatSize(canvas)}. The limit is ${MAX_SIDE} a side`;
  throw new SteadylightError('limit', `${found}. Denoise it in overlapping crops.`);
}

function checkSameSize({ target: first }: Passes, { file, layer }: Passes['target']): void {
  const [size, firstSize] = [layer.part.displayWindow, first.layer.part.displayWindow];
  if (sameSize(size, firstSize)) return;
  const found = `${file.name} is ${formatSize(size)}, but ${first.file.name} is ${formatSize(firstSize)}`;
  throw new SteadylightError('bad-image', `${found}. Denoise frames of one size together.`);
}

export function checkedAgainst(first: Passes, frame: NoisyFrame): NoisyFrame {
  checkSameSize(first, frame.passes.target);
  const [wanted, labels] = [passLabels(first), passLabels(frame.passes)];
  const role = (Object.keys(wanted) as Role[]).find((each) => labels[each] !== wanted[each]);
  if (!role) return frame;
  const found = `The ${role} is ${labels[role] ?? 'missing'} in ${frame.passes.target.file.name}`;
  const message = `${found}, but ${wanted[role] ?? 'missing'} in the first frame. Give all frames the same passes.`;
  throw new SteadylightError('bad-image', message);
}
