import type { Tier } from '../../gpu/device.ts';
import type { Quality } from '../portable/score-frames.ts';
import type { Suite } from './suite.ts';

export const REPORT_FORMAT_VERSION = 1;

/** Null for frames that another program wrote, unless it states them; `gpuMs` also on a device without timestamps. */
export interface Cost {
  /** Counted on the GPU, over all frames that the row rendered. */
  readonly paths: number | null;
  readonly pathsPerPixel: number | null;
  /** The median for a frame, tracing included. */
  readonly gpuMs: number | null;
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
  /** What the run was waiting for. Work that hides behind another phase is not counted. Older reports lack it. */
  readonly phaseSeconds?: Readonly<Record<string, number>>;
}

/** Indented, but with each frame's scores on one line, since a clip can have thousands. */
export function reportJson(report: QualityReport): string {
  return JSON.stringify(report, null, 2).replace(/\{\n\s+"frame": \d+,\s+"psnr"[^}]*\}/g, (scores) =>
    scores.replace(/\s+/g, ' '),
  );
}

export function resultOf({ results }: ClipResult, row: string): RowResult | undefined {
  return results.find((result) => result.row === row);
}
