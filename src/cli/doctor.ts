import type { Command } from 'commander';
import { messageOf, SteadylightError } from '../error.ts';
import { createNodeDevice } from '../node/device.ts';
import { type Diagnosis, diagnose, driverAdvice } from '../node/diagnosis.ts';
import { printResult } from './messages.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('show the adapter, its features and limits, and the chosen tier, or what to install')
    .option('--json', 'print one JSON object')
    .action(async ({ json }: { json?: boolean }) => {
      const device = await createNodeDevice().catch((cause: unknown) => {
        if (!(cause instanceof SteadylightError)) throw new Error(`Dawn did not load: ${messageOf(cause)}`, { cause });
        throw new SteadylightError('no-webgpu', `WebGPU found no usable GPU.\n${driverAdvice()}`, { cause });
      });
      const diagnosis = diagnose(device);
      device.destroy();
      printResult(json ? diagnosis : describe(diagnosis));
    });
}

function describe({ adapter, software, tier, features, limits }: Diagnosis): string {
  return [
    `Adapter   ${adapter}${software ? ' (software: right, but far slower than a GPU)' : ''}`,
    `Tier      ${tier}`,
    `Features  ${features.join(', ')}`,
    'Limits',
    ...Object.entries(limits).map(([name, value]) => `  ${name.padEnd(36)}${value}`),
  ].join('\n');
}
