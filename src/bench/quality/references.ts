import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Shader } from '../../gpu/shader.ts';
import type { FloatImage } from '../../image/image.ts';
import { readImageFile, writeImageFile } from '../../node/image-file.ts';
import type { Renderer, RenderRequest } from '../../pipeline/renderer.ts';
import { MAX_SPP } from '../../pipeline/settings.ts';
import { poseScene } from '../../scene/pose.ts';
import { fingerprint } from './fingerprint.ts';
import { mixed } from './images.ts';
import { MAX_ROW_SEED } from './limits.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { Stage } from './stage.ts';

const HALF_SEEDS = [MAX_ROW_SEED + 1, MAX_ROW_SEED + 2];
const PATHS_PER_PASS = 2 ** 24;
/** Enough to keep the GPU busy while the CPU loads the next scene. */
const PASSES_IN_FLIGHT = 8;

const TRACER_SHADERS = import.meta.glob<Shader>(
  ['../../../shaders/tracer/**/*.wgsl', '../../../shaders/reconstruct/accumulate/*.wgsl'],
  { eager: true, import: 'default' },
);

/** Two renders of one frame with independent samples. */
export type Halves = readonly [FloatImage, FloatImage];

export interface ReferenceOptions {
  readonly folder: string;
  /** The package's, which stands for the part of the tracer that is not shader text. */
  readonly version: string;
  /** Unfinished work is saved this often. */
  readonly pathsPerCheckpoint: number;
  readonly onProgress: (fraction: number) => void;
}

export interface References {
  /** One for each scored frame, in memory that workers can share. */
  readonly frames: readonly Halves[];
  /** 0 if all came from the cache. */
  readonly tracedPaths: number;
}

/** Reads a clip's references from the cache, and renders what it lacks. The stage must have the clip's environment. */
export async function loadReferences(
  { device, renderer }: Stage,
  { clip, scene, environment, size, requests, scored }: PreparedClip,
  { folder, version, pathsPerCheckpoint, onProgress }: ReferenceOptions,
): Promise<References> {
  const { referenceSpp: spp } = clip;
  const pixels = size.width * size.height;
  // A power of two takes whole blocks of each pixel's Sobol sequence.
  const passSpp = Math.min(MAX_SPP, 2 ** Math.max(0, Math.floor(Math.log2(PATHS_PER_PASS / pixels))));
  const checkpointSpp = Math.max(1, Math.floor(pathsPerCheckpoint / pixels));
  const shaders = Object.values(TRACER_SHADERS).map(({ chunks }) => chunks);
  const { bounces, background, ground } = renderer.settings;
  const world = fingerprint({ version, shaders, scene, environment, bounces, background, ground, size });

  const view = await renderer.createView({ method: 'accumulate', size });
  try {
    const halves: FloatImage[] = [];
    for (const frame of scored) {
      const request = requests[frame];
      const pose = poseScene(scene, { animation: request.animation, time: request.time });
      for (const seed of HALF_SEEDS) {
        const key = fingerprint({ world, camera: request.camera, pose, seed, spp, passSpp, checkpointSpp });
        const report = (doneSpp: number): void => onProgress((halves.length + doneSpp / spp) / (2 * scored.length));
        await view.configure({ seed });
        const half = { device, view, request, spp, passSpp, checkpointSpp, report };
        halves.push(shared(await resumeHalf(half, join(folder, key.slice(0, 32)))));
      }
    }
    const frames = scored.map((_, i): Halves => [halves[2 * i], halves[2 * i + 1]]);
    return { frames, tracedPaths: await view.readTracedPaths() };
  } finally {
    view.dispose();
  }
}

interface Half {
  readonly device: GPUDevice;
  readonly view: Renderer;
  readonly request: RenderRequest;
  readonly spp: number;
  readonly passSpp: number;
  readonly checkpointSpp: number;
  readonly report: (doneSpp: number) => void;
}

/** Goes on from the last checkpoint that can be read. The result is the same wherever earlier runs stopped. */
async function resumeHalf(half: Half, stem: string): Promise<FloatImage> {
  const { spp, checkpointSpp } = half;
  const sppAt = (checkpoint: number): number => Math.min(checkpoint * checkpointSpp, spp);
  const pathAt = (checkpoint: number): string => `${stem}.${sppAt(checkpoint)}.pfm`;
  const checkpoints = Math.ceil(spp / checkpointSpp);
  let mean: FloatImage | undefined;
  let done = checkpoints;
  for (; done > 0; done--) {
    mean = await readImageFile(pathAt(done)).catch(() => undefined);
    if (mean) break;
  }
  for (; done < checkpoints; done++) {
    const part = await renderPart(half, sppAt(done), sppAt(done + 1));
    mean = mean ? mixed(mean, part, 1 - sppAt(done) / sppAt(done + 1)) : part;
    await writeImageFile(pathAt(done + 1), mean);
    await rm(pathAt(done), { force: true });
  }
  return mean as FloatImage;
}

async function renderPart(half: Half, fromSpp: number, toSpp: number): Promise<FloatImage> {
  const { device, view, request, passSpp, checkpointSpp, report } = half;
  const inFlight: Promise<void>[] = [];
  let number = (fromSpp / checkpointSpp) * Math.ceil(checkpointSpp / passSpp);
  for (let done = fromSpp; done < toSpp; done += passSpp) {
    await view.configure({ spp: Math.min(passSpp, toSpp - done) });
    view.render({ ...request, number: number++, cut: done === fromSpp });
    inFlight.push(device.queue.onSubmittedWorkDone().then(() => report(done)));
    if (inFlight.length === PASSES_IN_FLIGHT) await inFlight.shift();
  }
  const [image] = await Promise.all([view.readImage(), ...inFlight]);
  return image;
}

function shared({ width, height, data }: FloatImage): FloatImage {
  const copy = new Float32Array(new SharedArrayBuffer(data.byteLength));
  copy.set(data);
  return { width, height, data: copy };
}
