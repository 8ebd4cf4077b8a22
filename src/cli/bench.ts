import type { Command } from 'commander';
import { addBenchQualityCommand } from './bench-quality.ts';
import { addBenchSpeedCommand } from './bench-speed.ts';

export function addBenchCommand(program: Command): void {
  const bench = program.command('bench').description('measure speed or image quality, beside the peers');
  addBenchQualityCommand(bench);
  addBenchSpeedCommand(bench);
}
