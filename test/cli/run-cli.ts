import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';

export const CLI = join(import.meta.dirname, '../../dist/cli.js');
/** Whether any is printed depends on the machine's speed. */
const PROGRESS = /^.* \(\d+%\)\n/gm;

const preloading = (script) => ({ env: { NODE_OPTIONS: `--import=${new URL(script, import.meta.url)}` } });
const NAPPING = preloading('../support/nap.mjs');
export const FULL_DISK = preloading('full-disk.mjs');
export const killedAt = (name) => ({ env: { ...preloading('killed-before-rename.mjs').env, KILL_AT: name } });
export const NO_GPU_MEMORY = preloading('no-gpu-memory.mjs');

/** Runs the built command line in `cwd`. `line` is split at spaces outside double quotes. */
export function runCli(cwd, line, { env = {}, cli = CLI } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...NAPPING.env, ...env } };
    const args = line.match(/"[^"]*"|[^ ]+/g)?.map((word) => word.replace(/^"(.*)"$/, '$1')) ?? [];
    execFile(process.execPath, [cli, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr: stderr.replace(PROGRESS, '') }),
    );
  });
}

export async function runForJson(cwd, line, options) {
  const { status, stdout, stderr } = await runCli(cwd, `${line} --json`, options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** One line on stderr, so no stack trace and no driver's warning, and nothing on stdout. */
export function expectRefusal(result, status, message) {
  expect(result).toEqual({ status, stdout: '', stderr: expect.stringMatching(/^steadylight: .*\n$/) });
  expect(result.stderr).toMatch(message);
}
