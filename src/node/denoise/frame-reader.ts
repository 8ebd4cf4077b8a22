import type { Chunks } from '../../image/exr/assemble.ts';
import { bandsOf, chunkSize } from '../../image/exr/chunks.ts';
import { COMPRESSIONS, ZIP } from '../../image/exr/compression.ts';
import type { ExrPart } from '../../image/exr/header.ts';
import type { ImagePool } from '../image-pool.ts';
import { FrameFiles } from './input-file.ts';
import { allPasses, findPasses, type PassChoices, type Passes, partsOf } from './passes.ts';
import type { ReadBand } from './read-band.ts';

export interface FrameInput {
  /** With a run of #, a sequence. */
  readonly input: string;
  readonly passes: PassChoices;
  /** The normals are stored from 0 to 1. */
  readonly packedNormals: boolean;
}

export interface NoisyFrame {
  readonly number: number;
  readonly passes: Passes;
  readonly bands: readonly ReadBand[];
  /** The input's parts in order. All but the target's come with their chunks, if layers are kept. */
  readonly parts: readonly { readonly part: ExrPart; readonly chunks: Chunks | undefined }[];
}

/** Enough work for a task, and at 1080p about one task for each of 16 cores. */
const MIN_BAND_ROWS = 64;

/** Decodes a frame in bands, side by side. */
export async function readFrame(
  pool: ImagePool,
  job: FrameInput,
  number: number,
  keepsLayers: boolean,
): Promise<NoisyFrame> {
  const files = new FrameFiles();
  try {
    const passes = findPasses(files, job.input, number, job.passes);
    const { file, layer } = passes.target;
    const { dataWindow } = layer.part;
    const bands = bandsOf(dataWindow.height, bandRows(passes)).map(({ top, height }) => {
      const window = { ...dataWindow, y: dataWindow.y + top, height };
      return pool.run('readBand', { passes, window, packedNormals: job.packedNormals });
    });
    const parts = partsOf(files.open(file.name).layers).map(async (part) => {
      const isCopied = keepsLayers && part !== layer.part;
      return { part, chunks: isCopied ? await pool.run('copyPart', { file, part }) : undefined };
    });
    // No worker may still be reading when the files are closed.
    await Promise.allSettled([...bands, ...parts]);
    return { number, passes, bands: await Promise.all(bands), parts: await Promise.all(parts) };
  } finally {
    files.close();
  }
}

/** A band holds whole chunks of the output, and is no lower than those of the input, which it would decode in vain. */
function bandRows(passes: Passes): number {
  const tallest = Math.max(MIN_BAND_ROWS, ...allPasses(passes).map(({ layer }) => chunkSize(layer.part).height));
  return COMPRESSIONS[ZIP].rows * Math.ceil(tallest / COMPRESSIONS[ZIP].rows);
}
