import { type StdioOptions, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
/** Everything that the set-up installs without a system package manager. */
export const TOOLCHAIN = join(ROOT, '.toolchain');
const WINDOWS = process.platform === 'win32';

/** A missing prerequisite, with the command that supplies it. */
export class SetupError extends Error {}

export type Variables = Record<string, string>;

interface RunOptions {
  env?: Variables;
  quiet?: boolean;
  title?: string;
}

/** Whether the command succeeded. Its output goes to stderr, or nowhere if `quiet`. */
export function run(command: string[], { env, quiet, title = command.join(' ') }: RunOptions = {}): boolean {
  const [program, ...args] = command;
  if (!quiet) console.error(`> ${title}`);
  const stdio: StdioOptions = quiet ? 'ignore' : ['ignore', 2, 2];
  return spawnSync(program, args, { cwd: ROOT, env: { ...process.env, ...env }, stdio }).status === 0;
}

/** The path of the first of these programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, WINDOWS ? `${name}.exe` : name)))
    .find(existsSync);
}

/** Installs conda-forge packages into `prefix`. False if that failed or there is nothing to do it with. */
export function installFromCondaForge(prefix: string, packages: string[]): boolean {
  const conda = findProgram('micromamba', 'mamba', 'conda');
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  return conda !== undefined && run([conda, 'create', ...options, ...packages]);
}
