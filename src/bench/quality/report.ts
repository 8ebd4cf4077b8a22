import type { Tier } from '../../gpu/device.ts';
import type { Scores } from '../../metrics/scorer.ts';
import type { Suite } from './suite.ts';

export const REPORT_FORMAT_VERSION = 1;

/** Null for frames that another program wrote; `gpuMs` also on a device without timestamps. */
export interface Cost {
  /** Counted on the GPU, over all frames that the row rendered. */
  readonly paths: number | null;
  readonly pathsPerPixel: number | null;
  /** The median for a frame, tracing included. */
  readonly gpuMs: number | null;
}

/** Means over the scored frames and windows. */
export interface Quality extends Scores {
  /** Mean luminance over the reference's. */
  readonly luminanceRatio: number | null;
  readonly frames: readonly (Scores & { readonly frame: number })[];
}

export interface RowResult extends Quality, Cost {
  readonly row: string;
  readonly method: string;
  readonly spp: number;
}

export interface ClipResult {
  readonly name: string;
  readonly motionPx: number;
  /** How close the mean of the two halves is to the truth, as their difference shows. */
  readonly referencePsnr: number | null;
  /** Traced in this run: 0 if the cache had them all. */
  readonly referencePaths: number;
  readonly results: readonly RowResult[];
  readonly failures: readonly { readonly row: string; readonly message: string }[];
}

/** The content of quality.json. */
export interface QualityReport {
  readonly formatVersion: typeof REPORT_FORMAT_VERSION;
  readonly version: string;
  readonly adapter: string;
  readonly tier: Tier;
  readonly seed: number;
  /** The SHA-256 of each file of weights. */
  readonly modelHashes: Readonly<Record<string, string>>;
  /** As it ran, with the defaults and options applied. */
  readonly suite: Suite;
  /** Of the main tables. Other results belong to the sweep over spp. */
  readonly rows: readonly string[];
  /** Fewer than the suite's if the run was stopped. */
  readonly clips: readonly ClipResult[];
  readonly seconds: number;
}

/** Null if there are no values or any is missing, since a mean of the rest would not compare with other rows'. */
export function meanOf(values: readonly (number | null | undefined)[]): number | null {
  const mean = values.reduce<number>((sum, value) => sum + (value ?? Number.NaN), 0) / values.length;
  return Number.isFinite(mean) ? mean : null;
}
