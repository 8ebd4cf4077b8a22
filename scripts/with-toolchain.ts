// Runs a command with a WebGPU adapter, Chromium and Python in its environment, installing any that are missing.
// The commands `python` and `node` mean the ones in use.
import { spawnSync } from 'node:child_process';
import { ensureChromium } from './setup/chromium.ts';
import { ensurePython } from './setup/python.ts';
import { SetupError } from './setup/shell.ts';
import { ensureAdapter } from './setup/vulkan.ts';

try {
  const chromium = ensureChromium();
  const adapter = ensureAdapter(chromium);
  const env = { ...process.env, ...adapter, STEADYLIGHT_CHROMIUM: chromium, STEADYLIGHT_PYTHON: ensurePython() };
  const [name, ...args] = process.argv.slice(2);
  const program = { python: env.STEADYLIGHT_PYTHON, node: process.execPath }[name] ?? name;
  const { status, error } = spawnSync(program, args, { env, stdio: 'inherit' });
  if (error) throw new SetupError(`Cannot run ${program}: ${error.message}`);
  process.exitCode = status ?? 1;
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`\n${error.message}\n`);
  process.exitCode = 1;
}
