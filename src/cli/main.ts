#!/usr/bin/env node
import { needsSupervisor, supervise } from './supervisor.ts';

const args = process.argv.slice(2);
if (needsSupervisor(args)) {
  process.exitCode = await supervise(args);
} else {
  // Loaded late, so that a supervisor starts its child without reading the library first.
  const { runProgram } = await import('./program.ts');
  await runProgram(args);
}
