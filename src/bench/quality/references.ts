import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Resources } from '../../gpu/resources.ts';
import type { Shader } from '../../gpu/shader.ts';
import type { FloatImage } from '../../image/image.ts';
import { fingerprint } from '../../node/fingerprint.ts';
import { readImageFile, writeImageFile } from '../../node/image-file.ts';
import { awaitedLater } from '../../promises.ts';
import { poseScene } from '../../scene/pose.ts';
import type { Scene } from '../../scene/scene.ts';
import { mixed } from '../portable/images.ts';
import { passSppFor, pixelsOf, ReferenceTracer } from '../portable/reference-tracer.ts';
import type { Halves } from '../portable/score-frames.ts';
import { HALF_SEEDS } from '../portable/seeds.ts';
import type { PreparedClip } from './prepare-clips.ts';
import type { Stage } from './stage.ts';

const PATHS_PER_PASS = 2 ** 24;

const TRACER_SHADERS = import.meta.glob<Shader>(
  ['../../../shaders/tracer/**/*.wgsl', '../../../shaders/reconstruct/accumulate/*.wgsl'],
  { eager: true, import: 'default' },
);

export interface ReferenceOptions {
  readonly folder: string;
  /** The package's, which stands for the part of the tracer that is not shader text. */
  readonly version: string;
  /** Unfinished work is saved this often. */
  readonly pathsPerCheckpoint: number;
  readonly onProgress: (fraction: number) => void;
}

export interface References {
  /** One for each scored frame, in memory that workers can share. Frames that show the same have the same object. */
  readonly frames: readonly Halves[];
  /** 0 if all came from the cache. */
  readonly tracedPaths: number;
}

const sceneHashes = new WeakMap<Scene, string>();

/** Reads a clip's references from the cache, and renders what it lacks. The stage must have the clip's environment. */
export async function loadReferences(
  { device, renderer }: Stage,
  { clip, scene, environment, size, requests, scored }: PreparedClip,
  { folder, version, pathsPerCheckpoint, onProgress }: ReferenceOptions,
): Promise<References> {
  const { referenceSpp: spp, windows } = clip;
  const area = { size, windows };
  const pixels = pixelsOf(area);
  const passSpp = passSppFor(pixels, PATHS_PER_PASS);
  const checkpointSpp = Math.max(1, Math.floor(pathsPerCheckpoint / pixels));
  const shaders = Object.values(TRACER_SHADERS).map(({ chunks }) => chunks);
  const { bounces, background, ground } = renderer.settings;
  const tracing = { version, shaders, bounces, background, ground, spp, passSpp, checkpointSpp };
  const world = fingerprint({ tracing, scene: sceneHashes.getOrInsertComputed(scene, fingerprint), environment, area });
  const keys = scored.map((frame) => {
    const { camera, animation, time } = requests[frame];
    return fingerprint({ world, camera, pose: poseScene(scene, { animation, time }) }).slice(0, 32);
  });
  const frameOfKey = new Map(keys.map((key, i) => [key, scored[i]]));

  const resources = new Resources(device);
  const pending: Promise<FloatImage>[] = [];
  try {
    const tracer = await ReferenceTracer.create(resources, renderer, area);
    for (const [key, frame] of frameOfKey) {
      for (const seed of HALF_SEEDS) {
        const submitPart: Half['submitPart'] = (fromSpp, toSpp) =>
          tracer.submit(requests[frame], {
            seed,
            spp: toSpp - fromSpp,
            passSpp,
            firstPass: (fromSpp / checkpointSpp) * Math.ceil(checkpointSpp / passSpp),
            onPass: (doneSpp) => onProgress((pending.length + (fromSpp + doneSpp) / spp) / (2 * frameOfKey.size)),
          });
        const { mean } = await resumeHalf({ spp, checkpointSpp, submitPart }, join(folder, `${key}-${seed}`));
        pending.push(awaitedLater(mean.then(shared)));
      }
    }
    const images = await Promise.all(pending);
    const byKey = new Map(frameOfKey.keys().map((key, i) => [key, [images[2 * i], images[2 * i + 1]] as const]));
    return { frames: keys.map((key) => byKey.get(key) as Halves), tracedPaths: await tracer.readTracedPaths() };
  } finally {
    await Promise.allSettled(pending);
    resources.dispose();
  }
}

interface Half {
  readonly spp: number;
  readonly checkpointSpp: number;
  submitPart(fromSpp: number, toSpp: number): Promise<{ image: Promise<FloatImage> }>;
}

/**
 * Goes on from the last checkpoint that can be read. The result is the same wherever earlier runs stopped. Each part is
 * saved while the next is traced, and the last while the caller goes on.
 */
async function resumeHalf(
  { spp, checkpointSpp, submitPart }: Half,
  stem: string,
): Promise<{ mean: Promise<FloatImage> }> {
  const sppAt = (checkpoint: number): number => Math.min(checkpoint * checkpointSpp, spp);
  const pathAt = (checkpoint: number): string => `${stem}.${sppAt(checkpoint)}.pfm`;
  const save = async (before: FloatImage | undefined, part: FloatImage, done: number): Promise<FloatImage> => {
    const mean = before ? mixed(before, part, 1 - sppAt(done) / sppAt(done + 1)) : part;
    await writeImageFile(pathAt(done + 1), mean);
    await rm(pathAt(done), { force: true });
    return mean;
  };
  const checkpoints = Math.ceil(spp / checkpointSpp);
  let cached: FloatImage | undefined;
  let first = checkpoints;
  for (; first > 0; first--) {
    cached = await readImageFile(pathAt(first)).catch(() => undefined);
    if (cached) break;
  }
  // A run may have been killed between saving a checkpoint and removing the one before.
  if (first > 1) await rm(pathAt(first - 1), { force: true });
  let mean = Promise.resolve(cached);
  for (let done = first; done < checkpoints; done++) {
    const [submitted, saved] = await Promise.allSettled([submitPart(sppAt(done), sppAt(done + 1)), mean]);
    if (submitted.status === 'rejected') throw submitted.reason;
    const image = awaitedLater(submitted.value.image);
    if (saved.status === 'rejected') throw saved.reason;
    mean = image.then((part) => save(saved.value, part, done));
  }
  return { mean: mean as Promise<FloatImage> };
}

function shared({ width, height, data }: FloatImage): FloatImage {
  const copy = new Float32Array(new SharedArrayBuffer(data.byteLength));
  copy.set(data);
  return { width, height, data: copy };
}
