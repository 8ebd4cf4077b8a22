import { meanOf } from '../portable/score-frames.ts';
import type { ClipResult, QualityReport, RowResult } from './report.ts';

/** A method at one sample count. */
export interface SweepPoint {
  readonly spp: number;
  readonly gpuMs: number | null;
  readonly psnr: number | null;
  readonly tpsnr: number | null;
}

export interface Sweep {
  /** The clips that were run at several sample counts. */
  readonly clips: readonly ClipResult[];
  /** Means over those clips, by method and in rising spp. */
  readonly curves: ReadonlyMap<string, readonly SweepPoint[]>;
}

export function sweepOf({ clips: all, rows }: QualityReport): Sweep {
  const isExtra = ({ row }: RowResult): boolean => !rows.includes(row);
  const clips = all.filter(({ results }) => results.some(isExtra));
  const results = clips.flatMap((clip) => clip.results);
  const methods = new Set(results.filter(isExtra).map(({ method }) => method));
  const curveOf = (method: string): SweepPoint[] => {
    const own = results.filter((result) => result.method === method);
    return [...new Set(own.map(({ spp }) => spp))]
      .sort((a, b) => a - b)
      .map((spp) => own.filter((result) => result.spp === spp))
      .filter((found) => found.length === clips.length)
      .map((found) => {
        const mean = (key: keyof SweepPoint): number | null => meanOf(found.map((result) => result[key]));
        return { spp: found[0].spp, gpuMs: mean('gpuMs'), psnr: mean('psnr'), tpsnr: mean('tpsnr') };
      });
  };
  return { clips, curves: new Map([...methods].map((method) => [method, curveOf(method)])) };
}

/**
 * What a method gives in `gpuMs`, between the two measured counts around it: time is linear in spp, and decibels are
 * taken as linear in its logarithm. Rendering that count instead would make scores depend on the timer's noise.
 */
export function pointAtTime(curve: readonly SweepPoint[], gpuMs: number): SweepPoint | undefined {
  const exact = curve.find((point) => point.gpuMs === gpuMs);
  if (exact) return exact;
  for (let i = 1; i < curve.length; i++) {
    const [low, high] = [curve[i - 1], curve[i]];
    if (low.gpuMs === null || high.gpuMs === null || gpuMs < low.gpuMs || gpuMs > high.gpuMs) continue;
    const spp = low.spp + ((high.spp - low.spp) * (gpuMs - low.gpuMs)) / (high.gpuMs - low.gpuMs);
    const share = Math.log(spp / low.spp) / Math.log(high.spp / low.spp);
    const between = (a: number | null, b: number | null): number | null =>
      a === null || b === null ? null : a + share * (b - a);
    return { spp, gpuMs, psnr: between(low.psnr, high.psnr), tpsnr: between(low.tpsnr, high.tpsnr) };
  }
  return undefined;
}
