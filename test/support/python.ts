import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const TRAINING_BRIDGE = join(import.meta.dirname, '../../training-bridge');

/** Runs Python with `steadylight_training` importable, and gives its stdout. A URL argument becomes a path. */
export async function runPython(...args) {
  const python = process.env.STEADYLIGHT_PYTHON || 'python';
  const paths = args.map((arg) => (arg instanceof URL ? fileURLToPath(arg) : String(arg)));
  const env = { ...process.env, PYTHONPATH: TRAINING_BRIDGE };
  const { stdout } = await promisify(execFile)(python, paths, { env, maxBuffer: 2 ** 28 });
  return stdout;
}
