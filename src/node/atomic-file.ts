import { createHash, randomBytes } from 'node:crypto';
import { createWriteStream, openSync, readdirSync, rmSync } from 'node:fs';
import { access, constants, rename, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileError, NOT_A_FILE } from './file-error.ts';

type Piece = string | Uint8Array;

const TEMPORARY_NAME = /^\.steadylight-(\w+)-\w+\.tmp$/;
const unfinished = new Set<string>();
/** As they were before this process first wrote there. Listing a folder for each frame would take quadratic time. */
const leftoversByFolder = new Map<string, string[]>();

/** `path` gets all of `contents` or stays as it was, whenever the process fails or is killed. */
export async function writeFileAtomically(
  path: string,
  contents: Piece | Iterable<Piece> | AsyncIterable<Piece>,
): Promise<void> {
  const folder = resolve(dirname(path));
  removeLeftovers(folder, [path], leftoversByFolder.getOrInsertComputed(folder, temporaryNames));
  const temporary = join(dirname(path), `.steadylight-${tagOf(path)}-${randomBytes(4).toString('hex')}.tmp`);
  if (unfinished.size === 0) process.on('exit', removeUnfinished);
  unfinished.add(temporary);
  try {
    // Made at once, so that it cannot appear after an exit has cleaned up.
    const file = createWriteStream(temporary, { fd: openSync(temporary, 'wx') });
    await pipeline(typeof contents === 'string' || contents instanceof Uint8Array ? [contents] : contents, file);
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
  // The rename would put a file in place of the device or pipe.
  if (existing && !existing.isFile()) throw fileError('write', path, NOT_A_FILE);
}

/** Removes what a process that was killed outright left of these files, which lie in `folder`. */
export function removeLeftovers(folder: string, paths: Iterable<string>, leftovers = temporaryNames(folder)): void {
  if (leftovers.length === 0) return;
  for (const path of paths) {
    const tag = tagOf(path);
    for (const name of leftovers) if (TEMPORARY_NAME.exec(name)?.[1] === tag) remove(join(folder, name));
  }
}

function temporaryNames(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => TEMPORARY_NAME.test(name));
  } catch {
    return [];
  }
}

/** Short whatever the name's length, and different for each frame, as other processes may write the other frames. */
function tagOf(path: string): string {
  return createHash('sha256').update(basename(path)).digest('hex').slice(0, 16);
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
