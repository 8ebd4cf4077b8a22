import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { access, constants, rename, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileError } from './file-error.ts';

const unfinished = new Set<string>();

/** `path` gets all of `contents` or stays as it was, whenever the process fails or is killed. */
export async function writeFileAtomically(path: string, contents: Parameters<typeof writeFile>[1]): Promise<void> {
  const temporary = join(dirname(path), `.${basename(path).slice(0, 60)}.${randomBytes(4).toString('hex')}.tmp`);
  if (unfinished.size === 0) process.on('exit', removeUnfinished);
  unfinished.add(temporary);
  try {
    await writeFile(temporary, contents, { flag: 'wx' });
    await rename(temporary, path);
  } catch (error) {
    remove(temporary);
    throw fileError('write', path, error);
  } finally {
    unfinished.delete(temporary);
    if (unfinished.size === 0) process.off('exit', removeUnfinished);
  }
}

/** Throws now what `writeFileAtomically` would throw after the slow work. */
export async function checkWritable(path: string): Promise<void> {
  const folder = dirname(path);
  await access(`${folder}/`, constants.W_OK | constants.X_OK).catch((error: unknown) => {
    throw fileError('write into', folder, error);
  });
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw fileError('write', path, { code: 'EISDIR' });
}

function removeUnfinished(): void {
  for (const path of unfinished) remove(path);
}

function remove(path: string): void {
  try {
    rmSync(path);
  } catch {
    // It was never made, and the error that prevented that is the one to report.
  }
}
