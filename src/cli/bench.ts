import type { Command } from 'commander';

export function addBenchCommand(program: Command): void {
  const bench = program.command('bench').description('measure speed or image quality, beside the peers');
  void bench;
}
