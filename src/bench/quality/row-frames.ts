import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SteadylightError } from '../../error.ts';
import { readImage } from '../../gpu/readback.ts';
import { Resources } from '../../gpu/resources.ts';
import type { StageTimes } from '../../gpu/timer.ts';
import { type FloatImage, formatSize, sameSize } from '../../image/image.ts';
import { readImageFile } from '../../node/image-file.ts';
import { framePath } from '../../node/sequence.ts';
import type { Renderer, RenderRequest } from '../../pipeline/renderer.ts';
import type { RenderSettings } from '../../pipeline/settings.ts';
import { Oidn } from '../oidn.ts';
import { createCleanGuides } from './clean-guides.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { Cost } from './report.ts';
import type { Row } from './rows.ts';
import type { Stage } from './stage.ts';

export interface RowFrames {
  /** One for each scored frame. */
  readonly images: readonly (FloatImage & { readonly name: string })[];
  readonly cost: Cost;
  /** Of the last scored frame, for a row that places its samples. */
  readonly sampleCounts?: Float32Array;
}

/** A row's method on the GPU. */
interface Player {
  readonly view: Renderer;
  /** Submits a frame. The image holds until the next. */
  play(request: RenderRequest): { image: GPUTexture; times: Promise<StageTimes | undefined>[] };
}

const FRAME_FILES = ['####.exr', '####.pfm'];

/** Renders or reads the frames of a row that are scored. */
export function rowFrames(stage: Stage, clip: PreparedClip, row: Row): Promise<RowFrames> {
  if (row.source.type === 'frames') return readFrames(row.source.folder, clip);
  return withPlayer(stage, clip, row, (player) => renderFrames(stage.device, player, clip, row));
}

/** Compiles a row's shaders, which the device then keeps. */
export async function compileRow(stage: Stage, clip: PreparedClip, row: Row): Promise<void> {
  if (row.source.type !== 'frames') await withPlayer(stage, clip, row, async () => {});
}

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

async function readFrames(folder: string, clip: PreparedClip): Promise<RowFrames> {
  const images = [];
  for (const [i, path] of frameFiles(folder, clip).entries()) {
    const image = { ...(await readImageFile(path)), name: `${path} (frame ${clip.scored[i]})` };
    if (!sameSize(image, clip.size)) {
      const found = `${image.name} is ${formatSize(image)}, but the clip is ${formatSize(clip.size)}`;
      throw new SteadylightError('bad-image', `${found}. Render it at the clip's size.`);
    }
    images.push(image);
  }
  return { images, cost: { paths: null, pathsPerPixel: null, gpuMs: null } };
}

async function withPlayer<T>(
  { device, renderer }: Stage,
  { size }: PreparedClip,
  { source, spp }: Row,
  use: (player: Player) => Promise<T>,
): Promise<T> {
  const resources = new Resources(device);
  const owned = <R extends { dispose(): void }>(part: R): R => {
    resources.own({ destroy: () => part.dispose() });
    return part;
  };
  const createView = async (settings?: Partial<RenderSettings>): Promise<Renderer> =>
    owned(await renderer.createView({ method: 'accumulate', size, spp, ...settings }));
  try {
    const view = await createView(source.type === 'temporal' ? source.settings : undefined);
    const play: Player['play'] = (request) => {
      const { times } = view.render(source.type === 'temporal' ? request : { ...request, cut: true });
      return { image: view.frame.image, times: [times] };
    };
    if (source.type !== 'oidn') return await use({ view, play });

    const oidn = owned(await Oidn.create(device, { ...source.oidn, size }));
    const renderGuides = await createCleanGuides(resources, await createView({ spp: 0.25 }));
    const denoise: Player['play'] = (request) => {
      const guides = renderGuides(request);
      const { times } = play(request);
      return { image: oidn.image, times: [...times, oidn.denoise({ ...view.frame, guides })] };
    };
    return await use({ view, play: denoise });
  } finally {
    resources.dispose();
  }
}

async function renderFrames(device: GPUDevice, player: Player, clip: PreparedClip, row: Row): Promise<RowFrames> {
  const { view } = player;
  const { requests, scored, size } = clip;
  const adapts = view.settings.method === 'neural' && view.settings.sampling === 'adaptive';
  // A method without history skips to the scored frames, after one that absorbs the cost of starting.
  const frames = row.source.type === 'temporal' ? [...requests.keys()] : [scored[0], ...scored];
  const images = new Map<number, RowFrames['images'][number]>();
  const frameMs: number[] = [];
  let sampleCounts: Float32Array | undefined;
  const submit = async (frame: number): Promise<void> => {
    const { image, times } = player.play(requests[frame]);
    const [pixels, counts, , ...measured] = await Promise.all([
      scored.includes(frame) ? readImage(device, image) : undefined,
      adapts && frame === scored.at(-1) ? readImage(device, view.frame.samples.counts) : undefined,
      device.queue.onSubmittedWorkDone(),
      ...times,
    ]);
    if (pixels) images.set(frame, { ...pixels, name: `frame ${frame} of ${row.name}` });
    sampleCounts ??= counts?.data;
    if (measured.every((part) => part !== undefined))
      frameMs.push(measured.reduce((sum, part) => sum + part.totalMs, 0));
  };
  // Two at a time: one runs while the next is recorded.
  for (let i = 0; i < frames.length; i += 2) await Promise.all(frames.slice(i, i + 2).map(submit));

  const paths = await view.readTracedPaths();
  const gpuMs = frameMs.sort((a, b) => a - b)[(frameMs.length - 1) >> 1] ?? null;
  const cost = { paths, pathsPerPixel: paths / (frames.length * size.width * size.height), gpuMs };
  return { images: scored.flatMap((frame) => images.get(frame) ?? []), cost, sampleCounts };
}
