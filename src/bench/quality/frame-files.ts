import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SteadylightError } from '../../error.ts';
import { formatSize, sameSize } from '../../image/image.ts';
import { readImageFile } from '../../node/image-file.ts';
import { framePath } from '../../node/sequence.ts';
import type { FrameToScore } from '../portable/score-frames.ts';
import { readJsonFile } from './json-file.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { Cost } from './report.ts';

const FRAME_FILES = ['####.exr', '####.pfm'];

/** The files in which another method left a clip's scored frames. Throws if one is missing. */
export function frameFiles(folder: string, { clip, scored }: PreparedClip): string[] {
  return scored.map((frame) => {
    const paths = FRAME_FILES.map((name) => join(folder, clip.name, framePath(name, frame)));
    const path = paths.find((candidate) => existsSync(candidate));
    if (path) return path;
    throw new SteadylightError(
      'file',
      `Frame ${frame} of the clip "${clip.name}" is missing. Write ${paths.join(' or ')}.`,
    );
  });
}

/** Hands over another method's scored frames one by one. */
export async function readFrames(
  folder: string,
  clip: PreparedClip,
  onImage: (frame: number, image: FrameToScore['image']) => Promise<void>,
): Promise<void> {
  for (const [i, path] of frameFiles(folder, clip).entries()) {
    const image = { ...(await readImageFile(path)), name: `${path} (frame ${clip.scored[i]})` };
    if (!sameSize(image, clip.size)) {
      const found = `${image.name} is ${formatSize(image)}, but the clip is ${formatSize(clip.size)}`;
      throw new SteadylightError('bad-image', `${found}. Render it at the clip's size.`);
    }
    await onImage(clip.scored[i], image);
  }
}

/** What another method says that a clip cost it, if it says. */
export async function statedCost(folder: string, { clip }: PreparedClip): Promise<Cost> {
  const path = join(folder, clip.name, 'cost.json');
  if (!existsSync(path)) return { paths: null, pathsPerPixel: null, gpuMs: null };
  const remedy = 'Write it like {"pathsPerPixel": 4}.';
  const pathsPerPixel = ((await readJsonFile('the cost', path, remedy)) as Partial<Cost> | null)?.pathsPerPixel;
  if (typeof pathsPerPixel === 'number' && pathsPerPixel >= 0) return { paths: null, pathsPerPixel, gpuMs: null };
  const found = `In ${path}, pathsPerPixel is ${JSON.stringify(pathsPerPixel)?.slice(0, 60) ?? 'missing'}`;
  throw new SteadylightError('bad-option', `${found}. ${remedy}`);
}
