import { encodeHalf } from '../../half.ts';
import { readRows } from '../../image/exr/chunks.ts';
import type { ExrPart, ExrWindow } from '../../image/exr/header.ts';
import { type ExrRows, loadChannels } from '../../image/exr/rows.ts';
import { overlap, reframed } from '../../image/exr/window.ts';
import { inflateNatively } from '../file-source.ts';
import { sourceOf } from './input-file.ts';
import { type NormalSurvey, surveyNormals } from './normals.ts';
import type { Pass, Passes } from './passes.ts';
import { mendSilhouettes } from './silhouettes.ts';

export interface BandRequest {
  readonly passes: Passes;
  /** Whole rows of the target's data window. */
  readonly window: ExrWindow;
  readonly packedNormals: boolean;
}

/** A band's pixels, in the formats of `FileDenoiser`'s textures. */
export interface BandTexels {
  readonly radiance: Float32Array;
  readonly albedo: Uint16Array;
  readonly normal: Uint16Array;
  readonly depth?: Float32Array;
  readonly motion?: Float32Array;
}

export interface ReadBand {
  readonly window: ExrWindow;
  /** All channels of the target's part, to be written again around the result. */
  readonly rows: ExrRows;
  readonly texels: BandTexels;
  readonly normals: NormalSurvey;
}

export function readBand({ passes, window, packedNormals }: BandRequest): ReadBand {
  const reader = new BandReader(window, passes.target.layer.part.displayWindow);
  const { color, target, alpha, motion } = passes;
  const pixels = window.width * window.height;
  const constant = (value: number): Float32Array => new Float32Array(4 * pixels).fill(value);

  const rows = reader.rowsOf(target)?.rows as ExrRows;
  const radiance = reader.values(color, 4);
  if (alpha) loadChannels(rows, [undefined, undefined, undefined, alpha], radiance, 4);
  else for (let i = 3; i < radiance.length; i += 4) radiance[i] = 1;

  const albedo = passes.albedo ? reader.values(passes.albedo, 4) : constant(1);
  for (const lobe of passes.lobes) {
    const added = reader.values(lobe, 4);
    for (let i = 0; i < added.length; i++) albedo[i] += added[i];
  }
  // Blender's albedo holds the light of emitters and of the sky.
  for (let i = 0; i < albedo.length; i++) if (albedo[i] > 1) albedo[i] = 1;

  const normal = passes.normal ? reader.values(passes.normal, 4) : constant(0);
  if (!passes.normal) for (let i = 2; i < normal.length; i += 4) normal[i] = 1;
  else if (packedNormals) unpackNormals(normal);

  const depth = passes.depth && reader.values(passes.depth, 1);
  if (passes.normal) mendSilhouettes({ ...window, albedo, normal, depth });

  const texels = {
    radiance,
    albedo: toHalves(albedo),
    normal: toHalves(normal),
    depth,
    motion: motion && reader.values(motion, 2),
  };
  return { window, rows, texels, normals: surveyNormals(normal) };
}

/** Reads passes within one window, and decompresses each part once. */
class BandReader {
  readonly #window: ExrWindow;
  readonly #displayWindow: ExrWindow;
  readonly #read = new Map<ExrPart, { rows: ExrRows; window: ExrWindow }>();

  constructor(window: ExrWindow, displayWindow: ExrWindow) {
    this.#window = window;
    this.#displayWindow = displayWindow;
  }

  rowsOf({ file, layer: { part } }: Pass): { rows: ExrRows; window: ExrWindow } | undefined {
    if (this.#read.has(part)) return this.#read.get(part);
    // Separate files are aligned by their display windows.
    const x = part.dataWindow.x + this.#displayWindow.x - part.displayWindow.x;
    const y = part.dataWindow.y + this.#displayWindow.y - part.displayWindow.y;
    const shared = overlap({ ...part.dataWindow, x, y }, this.#window);
    if (!shared) return undefined;
    const rows = readRows(sourceOf(file), part, { top: shared.y - y, height: shared.height }, inflateNatively);
    return this.#read.set(part, { rows, window: { ...shared, x, width: rows.width } }).get(part);
  }

  /** With `stride` values a pixel, and 0 where the pass has none. */
  values(pass: Pass, stride: number): Float32Array {
    const read = this.rowsOf(pass);
    const window = read?.window ?? this.#window;
    const values = new Float32Array(stride * window.width * window.height);
    if (read) loadChannels(read.rows, pass.channels, values, stride);
    return reframed({ window, values }, this.#window, stride);
  }
}

/** Black and mid grey both mark the background. */
function unpackNormals(normal: Float32Array): void {
  for (let i = 0; i < normal.length; i += 4) {
    if (normal[i] === 0 && normal[i + 1] === 0 && normal[i + 2] === 0) continue;
    for (let axis = i; axis < i + 3; axis++) normal[axis] = 2 * normal[axis] - 1;
  }
}

function toHalves(values: Float32Array): Uint16Array {
  const halves = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i += 4) {
    halves[i] = encodeHalf(values[i]);
    halves[i + 1] = encodeHalf(values[i + 1]);
    halves[i + 2] = encodeHalf(values[i + 2]);
  }
  return halves;
}
