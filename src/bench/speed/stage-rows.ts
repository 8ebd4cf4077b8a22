import type { StageTimes } from '../../gpu/timer.ts';
import { spreadsOf } from '../../metrics/spread.ts';
import type { StageRow } from './report.ts';

type ByStage = Readonly<Record<string, number>>;

export function stageRows(times: readonly StageTimes[], bytes: ByStage, flop: ByStage): StageRow[] {
  const spreads = Object.entries(spreadsOf(times.map(({ stagesMs }) => stagesMs)));
  return spreads.map(([name, gpuMs]) => ({ name, gpuMs, boundBytes: bytes[name] ?? 0, flop: flop[name] ?? null }));
}

/** Leaves out the frames that went untimed. */
export async function settledTimes(
  pending: readonly (Promise<StageTimes | undefined> | undefined)[],
): Promise<StageTimes[]> {
  return (await Promise.all(pending)).filter((times) => times !== undefined);
}
