import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Everything that the set-up installs without a system package manager. */
export const TOOLCHAIN = join(ROOT, '.toolchain');
const WINDOWS = process.platform === 'win32';

/** A missing prerequisite, with the command that supplies it. */
export class SetupError extends Error {}

/** Whether the command succeeded. Its output goes to stderr, or nowhere if `quiet`. */
export function run([program, ...args], { env = {}, quiet = false, title = [program, ...args].join(' ') } = {}) {
  if (!quiet) console.error(`> ${title}`);
  const stdio = quiet ? 'ignore' : ['ignore', 2, 2];
  return spawnSync(program, args, { cwd: ROOT, env: { ...process.env, ...env }, stdio }).status === 0;
}

/** The path of the first of these programs that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, WINDOWS ? `${name}.exe` : name)))
    .find(existsSync);
}

/** Installs conda-forge packages into `prefix`. False if that failed or there is nothing to do it with. */
export function installFromCondaForge(prefix, packages) {
  const conda = findProgram('micromamba', 'mamba', 'conda');
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  return conda !== undefined && run([conda, 'create', ...options, ...packages]);
}
