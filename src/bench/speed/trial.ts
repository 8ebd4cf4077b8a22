import type { Clock } from './clock.ts';
import type { DeviceAudit } from './device-audit.ts';
import type { SpeedOptions } from './options.ts';
import type { Findings } from './report.ts';

/** What a job is set up with. */
export interface Bench {
  readonly device: GPUDevice;
  readonly audit: DeviceAudit;
  /** Its `peers` are those that can run. */
  readonly options: SpeedOptions;
}

/** One measurement. It runs twice: as a rehearsal that compiles its shaders, then alone on the GPU. */
export interface Trial {
  readonly name: string;
  run(clock: Clock): Promise<Findings>;
}
